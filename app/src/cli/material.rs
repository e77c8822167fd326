//! A server's prompts and resources in `levpro ask`.

use std::collections::BTreeMap;
use std::sync::Arc;

use levpro_runtime::{Command, Error, ErrorKind, Host, Material, PromptArgument, ServerOverview};

/// The task as it was typed, or the prompt that it names as `/server:prompt`, with the resources attached.
pub(super) async fn gather(
    host: &Arc<Host>,
    task: &[String],
    resources: &[(String, String)],
) -> Result<Material, Error> {
    let mut material =
        prompt(host, task).await?.unwrap_or(Material { text: task.join(" "), attachments: Vec::new() });
    for (server, uri) in resources {
        let read: Material =
            host.call(Command::ReadResource { server: server.clone(), uri: uri.clone() }).await?;
        material.attachments.extend(read.attachments);
    }
    Ok(material)
}

pub(super) fn resource(text: &str) -> Result<(String, String), &'static str> {
    let (server, uri) = text.split_once(':').ok_or("write the server, a colon, and the URI")?;
    Ok((server.to_owned(), uri.to_owned()))
}

async fn prompt(host: &Arc<Host>, task: &[String]) -> Result<Option<Material>, Error> {
    let words: Vec<&str> = match task {
        [whole] => whole.split_whitespace().collect(),
        _ => task.iter().map(String::as_str).collect(),
    };
    let Some((id, name)) = words.first().and_then(|word| word.strip_prefix('/')?.split_once(':')) else {
        return Ok(None);
    };
    let servers: Vec<ServerOverview> = host.call(Command::ListServers).await?;
    let Some(server) = servers.into_iter().find(|server| server.id == id) else {
        return Ok(None);
    };
    let prompt = server.prompts.iter().find(|prompt| prompt.name == name).ok_or_else(|| {
        ErrorKind::BadRequest.because(format!(
            "The server {id} has no prompt {name:?}. `levpro servers test {id}` shows them all."
        ))
    })?;
    let (arguments, rest) = assign(&prompt.arguments, &words[1..]);
    let material: Material =
        host.call(Command::GetPrompt { server: id.to_owned(), name: name.to_owned(), arguments }).await?;
    Ok(Some(Material { text: format!("{}\n\n{rest}", material.text).trim().to_owned(), ..material }))
}

/// Takes `name=value`, then the other words in the order of the arguments. The last takes all that is left;
/// if there is none to take it, it is returned.
fn assign(declared: &[PromptArgument], words: &[&str]) -> (BTreeMap<String, String>, String) {
    let (mut values, mut unnamed) = (BTreeMap::new(), Vec::new());
    for word in words {
        match word.split_once('=').filter(|(name, _)| declared.iter().any(|argument| argument.name == *name))
        {
            Some((name, value)) => drop(values.insert(name.to_owned(), value.to_owned())),
            None => unnamed.push(*word),
        }
    }
    let open: Vec<_> = declared.iter().filter(|argument| !values.contains_key(&argument.name)).collect();
    for (at, argument) in open.iter().enumerate() {
        let count = if at + 1 == open.len() { unnamed.len() } else { unnamed.len().min(1) };
        values.insert(argument.name.clone(), unnamed.drain(..count).collect::<Vec<_>>().join(" "));
    }
    (values, unnamed.join(" "))
}
