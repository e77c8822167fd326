//! Model files: bad ones, and ones converted from safetensors.

use std::fs;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::tiny::{self, Architecture, Tiny, noise};
use crate::gguf::{self, Header, write_header};
use crate::model::Model;
use crate::protocol::{EngineError, Load};
use crate::{ConvertError, Quantisation, convert};

fn failure_of(path: &Path) -> EngineError {
    Model::load(&Load { path: path.to_owned(), ..Load::default() }, &|| true).err().unwrap()
}

#[test]
fn a_file_that_is_no_model_is_named_for_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    assert_eq!(failure_of(&path), EngineError::MissingFile { path: path.clone() });
    assert!(matches!(failure_of(folder.path()), EngineError::NotGguf { .. }));
    fs::write(&path, "<html>Not found</html>").unwrap();
    assert!(matches!(failure_of(&path), EngineError::NotGguf { .. }));

    let mut bytes = tiny::gguf(Architecture::Llama, 1);
    let name = bytes.windows(5).position(|window| window == b"llama").unwrap();
    bytes[name..name + 5].copy_from_slice(b"camel");
    fs::write(&path, bytes).unwrap();
    assert!(failure_of(&path).to_string().contains("'camel'"));
}

#[test]
fn a_file_cut_anywhere_is_truncated() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    let bytes = tiny::gguf(Architecture::Gemma4, 1);
    for length in (0..8000).step_by(97).chain([bytes.len() / 2, bytes.len() - 1]) {
        fs::write(&path, &bytes[..length]).unwrap();
        assert!(
            matches!(failure_of(&path), EngineError::Truncated { actual, .. } if actual == length as u64)
        );
    }
}

#[test]
fn absurd_numbers_in_a_header_cause_no_panic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gguf");
    let intact = tiny::gguf(Architecture::Llama, 1);
    let refused = (4..6000).step_by(7).filter(|&start| {
        let mut bytes = intact.clone();
        bytes[start..start + 8].fill(0xff);
        fs::write(&path, bytes).unwrap();
        Header::read(&path).is_err()
    });
    assert!(refused.count() > 500);
}

/// A one-layer model as it is published. `edit` may change its JSON files, which it gets by name.
fn published(edit: impl FnOnce(&mut Value)) -> TempDir {
    let mut files = json!({
        "config": {
            "model_type": "llama", "hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 1,
            "num_attention_heads": 4, "num_key_value_heads": 2, "vocab_size": 5, "tie_word_embeddings": true,
            "max_position_embeddings": 512, "rms_norm_eps": 1e-5, "rope_theta": 10000,
            "bos_token_id": 0, "eos_token_id": 0,
        },
        "tokenizer": {
            "added_tokens": [{ "id": 0, "content": "<|im_end|>", "special": true }],
            "pre_tokenizer": { "pretokenizers": [{ "type": "Digits" }, { "type": "ByteLevel" }] },
            "model": { "type": "BPE", "vocab": { "a": 1, "b": 2, "ab": 3, "Ċ": 4 }, "merges": [["a", "b"]] },
        },
        "tokenizer_config": { "chat_template": "{{ messages }}" },
    });
    edit(&mut files);
    let folder = tempfile::tempdir().unwrap();
    for (name, json) in files.as_object().unwrap() {
        fs::write(folder.path().join(format!("{name}.json")), json.to_string()).unwrap();
    }
    let shapes: [(_, &[usize]); 11] = [
        ("embed_tokens", &[5, 64]),
        ("norm", &[64]),
        ("layers.0.input_layernorm", &[64]),
        ("layers.0.post_attention_layernorm", &[64]),
        ("layers.0.self_attn.q_proj", &[64, 64]),
        ("layers.0.self_attn.k_proj", &[32, 64]),
        ("layers.0.self_attn.v_proj", &[32, 64]),
        ("layers.0.self_attn.o_proj", &[64, 64]),
        ("layers.0.mlp.gate_proj", &[32, 64]),
        ("layers.0.mlp.up_proj", &[32, 64]),
        ("layers.0.mlp.down_proj", &[64, 32]),
    ];
    let data: Vec<_> =
        noise(1).take(64 * 64).flat_map(|value| half::bf16::from_f32(value).to_le_bytes()).collect();
    let tensors = shapes.map(|(name, shape)| {
        let data = &data[..2 * shape.iter().product::<usize>()];
        (format!("model.{name}.weight"), TensorView::new(Dtype::BF16, shape.to_vec(), data).unwrap())
    });
    fs::write(folder.path().join("model.safetensors"), safetensors::serialize(tensors, None).unwrap())
        .unwrap();
    folder
}

/// The error's text. The target must be as it was, with nothing left beside it.
#[track_caller]
fn refusal(source: &TempDir, go_on: bool) -> String {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("model.gguf");
    fs::write(&target, "earlier").unwrap();
    let error = convert(source.path(), &target, Quantisation::Q8_0, &mut |_, _| go_on).unwrap_err();
    assert_eq!(fs::read(&target).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    error.to_string()
}

#[test]
fn a_converted_model_loads_with_its_name_template_and_special_tokens() {
    let source = published(|_| {});
    for quantisation in [Quantisation::Q4_0, Quantisation::Q8_0] {
        let path = source.path().join(format!("models/Tiny-{quantisation:?}.gguf"));
        let mut reports = Vec::new();
        let mut progress = |done, total| {
            reports.push((done, total));
            true
        };
        convert(source.path(), &path, quantisation, &mut progress).unwrap();
        assert!(reports.is_sorted() && reports.last().is_some_and(|(done, total)| done == total));

        let info = Tiny::load(&Load { path, ..Load::default() }).info();
        assert_eq!((info.name.as_str(), info.context_size), ("Tiny", 512));
        assert_eq!(info.facts.chat_template.unwrap(), "{{ messages }}");
        assert_eq!(info.facts.special_tokens, [info.facts.eos_token]);
    }
}

#[test]
fn conversion_removes_what_a_killed_one_left_but_not_what_a_running_one_writes() {
    let source = published(|_| {});
    let run = |name, progress: &mut dyn FnMut(u64, u64) -> bool| {
        convert(source.path(), &source.path().join(name), Quantisation::Q8_0, progress).is_ok()
    };
    let left = source.path().join(".converting-killed");
    fs::write(&left, "half a model").unwrap();
    assert!(run("first.gguf", &mut |done, total| done < total || run("second.gguf", &mut |_, _| true)));
    assert!(!left.exists());
}

#[test]
fn conversion_can_be_cancelled() {
    assert_eq!(refusal(&published(|_| {}), false), ConvertError::Cancelled.to_string());
}

#[test]
fn conversion_says_what_is_wrong_with_its_source() {
    for (pointer, value, expected) in [
        ("/config/model_type", json!("qwen2"), "has the model type \"qwen2\""),
        ("/config/num_attention_heads", json!(0), "config.json is damaged"),
        ("/config/num_attention_heads", json!(5), "do not fit together"),
        ("/config/num_hidden_layers", json!(u32::MAX), "no tensor model.layers.1.input_layernorm.weight"),
        ("/config/intermediate_size", json!(64), "of shape [64, 64]"),
        ("/config/tie_word_embeddings", json!(false), "no tensor lm_head.weight"),
        ("/config/vocab_size", json!(u32::MAX), "should list 4294967295 tokens"),
        ("/tokenizer/model/type", json!("Unigram"), "has another tokenizer"),
    ] {
        let error = refusal(&published(|files| *files.pointer_mut(pointer).unwrap() = value), true);
        assert!(error.contains(expected), "{pointer}: {error}");
    }

    let source = published(|_| {});
    let weights = source.path().join("model.safetensors");
    let bytes = fs::read(&weights).unwrap();
    fs::write(&weights, [&bytes[..bytes.len() - 2], &[0xff, 0xff]].concat()).unwrap();
    assert!(refusal(&source, true).contains("not numbers"));
    fs::write(&weights, &bytes[..bytes.len() / 2]).unwrap();
    assert!(refusal(&source, true).contains("model.safetensors is damaged"));
    fs::remove_file(&weights).unwrap();
    assert!(refusal(&source, true).contains("model.safetensors cannot be read"));
}

#[test]
fn fuzz_conversion_gives_a_readable_model_or_no_file() {
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"] {
        let source = published(|_| {});
        let (path, target) = (source.path().join(name), source.path().join("model.gguf"));
        // The weights that follow a header would take up nearly all the mutations.
        let whole = fs::read(&path).unwrap();
        let (head, weights) = whole.split_at(whole.len().min(1200));
        levpro_tests::fuzz(100, &[head], |head| {
            fs::write(&path, [head, weights].concat()).unwrap();
            match convert(source.path(), &target, Quantisation::Q4_0, &mut |_, _| true) {
                Ok(()) => Header::read(&target).map(|_| fs::remove_file(&target).unwrap()).unwrap(),
                Err(_) => assert!(!target.exists()),
            }
        });
    }
}

#[test]
fn a_split_model_counts_all_its_parts_and_names_a_missing_one() {
    let folder = tempfile::tempdir().unwrap();
    let part = |number: u32| folder.path().join(format!("big-{number:05}-of-00003.gguf"));
    let first = write_header(&[("split.count".to_owned(), gguf::Value::U32(3))], [].iter());
    fs::write(part(1), first).unwrap();
    fs::write(part(2), tiny::gguf(Architecture::Llama, 1)).unwrap();
    assert_eq!(Header::read_all_parts(&part(1)).err(), Some(EngineError::MissingFile { path: part(3) }));

    fs::copy(part(2), part(3)).unwrap();
    let tensors = |header: Result<Header, _>| header.unwrap().tensors.len();
    assert_eq!(tensors(Header::read_all_parts(&part(1))), 2 * tensors(Header::read(&part(2))));
}
