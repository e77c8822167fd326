//! The models that the app offers by name.

use super::hub::LATEST;
use super::machine::{Fit, Machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model {
    pub id: &'static str,
    pub name: &'static str,
    pub licence: &'static str,
    /// The size of the GGUF file; approximate for one that is converted here.
    pub bytes: u64,
    /// Of the weights that each token reads, where that is far from all. Reckoned from the maker's counts of parameters.
    active_bytes: Option<u64>,
    pub is_tool_trained: bool,
    /// It comes with a projector.
    pub has_vision: bool,
    pub repo: &'static str,
    /// The GGUF file's name under `models/`.
    pub file: &'static str,
    pub(super) source: Source,
    suits: Suits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Gguf { revision: &'static str, sha256: &'static str },
    Safetensors { revision: &'static str, bytes: u64, quantisation: Quantisation },
}

/// Where a model answers quickly enough to be the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Suits {
    Cores(usize),
    Gpu,
    NeverTheDefault,
}

/// What safetensors are converted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantisation {
    Q4_0,
    Q8_0,
}

const APACHE: &str = "Apache-2.0";

static MODELS: [Model; 10] = [
    Model {
        id: "gemma-4-e2b",
        name: "Gemma 4 E2B",
        licence: APACHE,
        bytes: 3_349_516_256,
        active_bytes: Some(1_400_000_000),
        is_tool_trained: true,
        has_vision: true,
        repo: "google/gemma-4-E2B-it-qat-q4_0-gguf",
        file: "gemma-4-E2B_q4_0-it.gguf",
        source: Source::Gguf {
            revision: "675cff42a74c774d6cb76f76d8eacb49b48c9b93",
            sha256: "fa401b55b07ee70a54c6dae3903c783a6e65064312529ea57175cb5f8dec6634",
        },
        suits: Suits::Cores(1),
    },
    Model {
        id: "gemma-4-e4b",
        name: "Gemma 4 E4B",
        licence: APACHE,
        bytes: 5_154_941_280,
        active_bytes: Some(2_800_000_000),
        is_tool_trained: true,
        has_vision: true,
        repo: "google/gemma-4-E4B-it-qat-q4_0-gguf",
        file: "gemma-4-E4B_q4_0-it.gguf",
        source: Source::Gguf {
            revision: "4b4a2c1d584be7264f87aac328a1bc739ce81b6c",
            sha256: "676c35070db6dbe52f93e9c864ee0fba4eddea94b9c875d9cb10daff453fbaee",
        },
        suits: Suits::Cores(6),
    },
    Model {
        id: "gemma-4-12b",
        name: "Gemma 4 12B",
        licence: APACHE,
        bytes: 6_975_879_296,
        active_bytes: None,
        is_tool_trained: true,
        has_vision: true,
        repo: "google/gemma-4-12B-it-qat-q4_0-gguf",
        file: "gemma-4-12b-it-qat-q4_0.gguf",
        source: Source::Gguf {
            revision: "29d097773436b69ff9feafd636ab4cf873786537",
            sha256: "93567e57a8fe10b23569b9d9ec38cd005deedf71e29477c421a4b83f418a538b",
        },
        suits: Suits::Gpu,
    },
    Model {
        id: "gemma-4-26b-a4b",
        name: "Gemma 4 26B A4B",
        licence: APACHE,
        bytes: 14_439_363_584,
        active_bytes: Some(2_400_000_000),
        is_tool_trained: true,
        has_vision: true,
        repo: "google/gemma-4-26B-A4B-it-qat-q4_0-gguf",
        file: "gemma-4-26B_q4_0-it.gguf",
        source: Source::Gguf {
            revision: "d1c082be9cf3c8a514acf63b8761f4b41935842e",
            sha256: "3eca3b8f6d7baf218a7dd6bba5fb59a56ee25fe2d567b6f5f589b4f697eca51d",
        },
        suits: Suits::Gpu,
    },
    Model {
        id: "qwen3.5-4b",
        name: "Qwen3.5 4B",
        licence: APACHE,
        bytes: 2_740_937_888,
        active_bytes: None,
        is_tool_trained: true,
        has_vision: false,
        repo: "unsloth/Qwen3.5-4B-GGUF",
        file: "Qwen3.5-4B-Q4_K_M.gguf",
        source: Source::Gguf {
            revision: "e87f176479d0855a907a41277aca2f8ee7a09523",
            sha256: "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4",
        },
        suits: Suits::NeverTheDefault,
    },
    Model {
        id: "smolvlm-500m",
        name: "SmolVLM 500M",
        licence: APACHE,
        bytes: 437_000_000,
        active_bytes: None,
        is_tool_trained: false,
        has_vision: true,
        repo: "HuggingFaceTB/SmolVLM-500M-Instruct",
        file: "SmolVLM-500M-Instruct-Q8_0.gguf",
        source: Source::Safetensors {
            revision: LATEST,
            bytes: 1_015_025_832,
            quantisation: Quantisation::Q8_0,
        },
        suits: Suits::NeverTheDefault,
    },
    Model {
        id: "smollm2-135m",
        name: "SmolLM2 135M",
        licence: APACHE,
        bytes: 145_000_000,
        active_bytes: None,
        is_tool_trained: false,
        has_vision: false,
        repo: "HuggingFaceTB/SmolLM2-135M-Instruct",
        file: "SmolLM2-135M-Instruct-Q8_0.gguf",
        source: Source::Safetensors {
            revision: LATEST,
            bytes: 269_060_552,
            quantisation: Quantisation::Q8_0,
        },
        suits: Suits::NeverTheDefault,
    },
    Model {
        id: "smollm2-360m",
        name: "SmolLM2 360M",
        licence: APACHE,
        bytes: 386_000_000,
        active_bytes: None,
        is_tool_trained: false,
        has_vision: false,
        repo: "HuggingFaceTB/SmolLM2-360M-Instruct",
        file: "SmolLM2-360M-Instruct-Q8_0.gguf",
        source: Source::Safetensors {
            revision: LATEST,
            bytes: 723_674_912,
            quantisation: Quantisation::Q8_0,
        },
        suits: Suits::NeverTheDefault,
    },
    Model {
        id: "smollm2-1.7b",
        name: "SmolLM2 1.7B",
        licence: APACHE,
        bytes: 991_000_000,
        active_bytes: None,
        is_tool_trained: false,
        has_vision: false,
        repo: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        file: "SmolLM2-1.7B-Instruct-Q4_0.gguf",
        source: Source::Safetensors {
            revision: LATEST,
            bytes: 3_422_777_952,
            quantisation: Quantisation::Q4_0,
        },
        suits: Suits::NeverTheDefault,
    },
    Model {
        id: "smollm3-3b",
        name: "SmolLM3 3B",
        licence: APACHE,
        bytes: 1_806_000_000,
        active_bytes: None,
        is_tool_trained: true,
        has_vision: false,
        repo: "HuggingFaceTB/SmolLM3-3B",
        file: "SmolLM3-3B-Q4_0.gguf",
        source: Source::Safetensors {
            revision: LATEST,
            bytes: 6_150_235_008,
            quantisation: Quantisation::Q4_0,
        },
        suits: Suits::NeverTheDefault,
    },
];

/// Gives search its vectors. It cannot chat.
pub static EMBEDDER: Model = Model {
    id: "granite-embedding-97m",
    name: "Granite Embedding 97M",
    licence: APACHE,
    bytes: 115_000_000,
    active_bytes: None,
    is_tool_trained: false,
    has_vision: false,
    repo: "ibm-granite/granite-embedding-97m-multilingual-r2",
    file: "granite-embedding-97m-Q8_0.gguf",
    source: Source::Safetensors {
        revision: "d0638e6c9b1f30388df3fd3187951b547c422883",
        bytes: 195_000_000,
        quantisation: Quantisation::Q8_0,
    },
    suits: Suits::NeverTheDefault,
};

pub(super) fn with_embedder() -> impl Iterator<Item = &'static Model> {
    MODELS.iter().chain([&EMBEDDER])
}

/// Every chat model that can be pulled by its id. The last is the fall-back.
pub fn list() -> &'static [Model] {
    &MODELS
}

/// The largest Gemma 4 that leaves memory to spare and answers at a usable speed on this machine.
pub fn recommended() -> &'static Model {
    recommended_for(Machine::this())
}

pub(super) fn recommended_for(machine: Machine) -> &'static Model {
    let quick = MODELS.iter().filter(|model| match model.suits {
        Suits::Cores(cores) => machine.gpu_shares_memory || machine.cores >= cores,
        Suits::Gpu => machine.gpu_shares_memory,
        Suits::NeverTheDefault => false,
    });
    let fitting = |fit| quick.clone().filter(move |model| machine.fit(model.bytes) == fit);
    let roomy = fitting(Fit::Comfortable).max_by_key(|model| model.bytes);
    roomy.or_else(|| fitting(Fit::Tight).min_by_key(|model| model.bytes)).unwrap_or(fall_back())
}

pub(super) fn fall_back() -> &'static Model {
    let [.., last] = &MODELS;
    last
}

impl Model {
    pub fn find(id: &str) -> Option<&'static Self> {
        with_embedder().find(|model| model.id.eq_ignore_ascii_case(id))
    }

    pub fn fit(&self) -> Fit {
        Fit::of(self.bytes)
    }

    pub fn bytes_per_token(&self) -> u64 {
        self.active_bytes.unwrap_or(self.bytes)
    }

    /// More than `bytes` for a model that is converted here.
    pub fn download_bytes(&self) -> u64 {
        match self.source {
            Source::Gguf { .. } => self.bytes,
            Source::Safetensors { bytes, .. } => bytes,
        }
    }
}
