//! What the gate needs to know of a call to `run_command`. The server reads arguments in many
//! spellings, so whatever is not plainly harmless counts against the call.

use serde_json::{Map, Value};

pub(crate) fn wants_network(arguments: &Map<String, Value>) -> bool {
    values_of(arguments, "network").any(|value| !is_blank(value) && *value != false && *value != "false")
}

/// Whether the command is one of `allowed`.
pub(crate) fn is_allowed(arguments: &Map<String, Value>, allowed: &[String]) -> bool {
    let Some(words) = repeatable_command(arguments).and_then(simple_command) else {
        return false;
    };
    let matches = |entry: &String| match entry.trim().strip_suffix(" *") {
        Some(start) => simple_command(start).is_some_and(|start| words.starts_with(&start)),
        None => simple_command(entry).is_some_and(|entry| words == entry),
    };
    allowed.iter().any(matches)
}

/// The command, unless a named shell or a second spelling of the argument could make it mean something else.
pub(crate) fn repeatable_command(arguments: &Map<String, Value>) -> Option<&str> {
    let is_plain =
        values_of(arguments, "shell").all(is_blank) && values_of(arguments, "command").count() == 1;
    if is_plain { arguments.get("command")?.as_str().map(str::trim) } else { None }
}

/// Its words, if a shell would do nothing with them but run the first.
fn simple_command(line: &str) -> Option<Vec<String>> {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_./:=,@+'\"".contains(letter);
    shlex::split(line).filter(|words| !words.is_empty() && line.trim_end_matches('\n').chars().all(is_plain))
}

fn values_of<'a>(arguments: &'a Map<String, Value>, name: &'a str) -> impl Iterator<Item = &'a Value> {
    arguments
        .iter()
        .filter(move |(key, _)| key.replace('_', "").to_lowercase() == name)
        .map(|(_, value)| value)
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || *value == ""
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_whole_simple_command_is_allowed() {
        let allowed = ["cargo test", "git diff *", "", " *"].map(String::from);
        let check = |arguments: Value| is_allowed(arguments.as_object().unwrap(), &allowed);
        for command in ["cargo test", " cargo  'test'\n", "git diff", "git diff --stat \"a b.rs\""] {
            assert!(check(json!({"command": command, "shell": ""})), "{command}");
        }
        let tails = [
            "; rm a", " && rm a", " | sh", " > a", " $(rm a)", " `rm a`", "\nrm a", " &", " *", " \"$A\"",
            " 'a", "tool",
        ];
        let others =
            ["cargo test --release", "cargo", "A=1 cargo test", "./cargo test", ""].map(String::from);
        for command in tails.map(|tail| format!("git diff{tail}")).into_iter().chain(others) {
            assert!(!check(json!({ "command": command })), "{command}");
        }
        assert!(!check(json!({"command": "cargo test", "Shell": ["a"]})));
    }

    #[test]
    fn the_network_is_noticed_in_every_spelling() {
        let check = |arguments: Value| wants_network(arguments.as_object().unwrap());
        let wanting = [
            json!({"network": true}),
            json!({"Net_Work": "yes"}),
            json!({"network": [1]}),
            json!({"network": null, "NETWORK": 1}),
        ];
        assert!(wanting.into_iter().all(check));
        assert!(![json!({}), json!({"network": false}), json!({"network": "false"})].into_iter().any(check));
    }
}
