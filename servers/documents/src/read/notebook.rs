//! A Jupyter notebook's cells and what they printed, without the pictures' base64.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::ReadError;

static DATA_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]+").expect("a fixed pattern"));

pub(super) fn text(bytes: &[u8]) -> Result<String, ReadError> {
    let json = levpro_workspace::decode_text(bytes).ok_or(ReadError::Binary)?;
    // Its source is of use to whoever must mend it.
    let Ok(notebook) = serde_json::from_str::<Value>(&json) else { return Ok(json) };
    let Some(cells) = notebook["cells"].as_array() else { return Ok(json) };
    let mut parts = Vec::new();
    for cell in cells {
        let source = joined(&cell["source"]);
        parts.push(if cell["cell_type"] == "code" { format!("```\n{source}\n```") } else { source });
        parts.extend(cell["outputs"].as_array().into_iter().flatten().map(output));
    }
    Ok(DATA_ADDRESS.replace_all(&parts.join("\n\n"), "picture").into_owned() + "\n")
}

fn output(output: &Value) -> String {
    let data = &output["data"];
    let has_picture = data.as_object().is_some_and(|data| data.keys().any(|kind| kind.starts_with("image/")));
    let text = if has_picture {
        "[a picture]".to_owned()
    } else if output["output_type"] == "error" {
        format!("{}: {}", joined(&output["ename"]), joined(&output["evalue"]))
    } else {
        joined(&output["text"]) + &joined(data.get("text/markdown").unwrap_or(&data["text/plain"]))
    };
    format!("Output: {text}")
}

/// The format allows a string or a list of lines.
fn joined(value: &Value) -> String {
    let lines = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    lines.iter().filter_map(Value::as_str).collect::<String>().trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_and_outputs_are_kept_and_pictures_left_out() {
        let notebook = br#"{"cells":[{"cell_type":"markdown","source":"See ![](data:image/png;base64,AAAA)"},
            {"cell_type":"code","source":["a = 2\n","a"],"outputs":[{"text":["2\n"]},{"data":{"image/png":"AAAA"}}]}]}"#;
        let expected = "See ![](picture)\n\n```\na = 2\na\n```\n\nOutput: 2\n\nOutput: [a picture]\n";
        assert_eq!(text(notebook).unwrap(), expected);
    }
}
