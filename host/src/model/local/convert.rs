//! Converts a SmolLM model from safetensors to a quantised GGUF file, one row at a time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use safetensors::Dtype;
use safetensors::tensor::Metadata;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::gguf::{self, Tensor, Value};
use super::quantise::Format;
use crate::domain::{Event, Progress};

/// Raised when the same sources would give a different file.
pub const VERSION: u32 = 1;

pub const TENSORS: &str = "model.safetensors";
pub const SOURCES: [&str; 4] = ["config.json", "tokenizer.json", "tokenizer_config.json", TENSORS];

/// A model with fewer weights than this loses too much at four bits, and is fast at eight.
const SMALL: usize = 500_000_000;

const NAMES: [(&str, &str); 12] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("lm_head", "output"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

#[derive(Deserialize)]
struct Config {
    max_position_embeddings: u32,
    hidden_size: u32,
    num_hidden_layers: u32,
    intermediate_size: u32,
    num_attention_heads: std::num::NonZeroU32,
    num_key_value_heads: u32,
    rope_theta: f32,
    rms_norm_eps: f32,
    bos_token_id: u32,
    eos_token_id: u32,
}

#[derive(Deserialize)]
struct Tokenizer {
    model: Vocabulary,
    added_tokens: Vec<serde_json::Value>,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: BTreeMap<String, u32>,
    merges: Vec<Merge>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Merge {
    Joined(String),
    Pair([String; 2]),
}

fn read<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    serde_json::from_slice(&fs::read(folder.join(name))?)
        .with_context(|| format!("cannot read its {name}"))
}

/// Needs all of the sources but the tensors.
pub fn check(folder: &Path) -> Result<()> {
    let (config, tokenizer): (serde_json::Value, serde_json::Value) =
        (read(folder, "config.json")?, read(folder, "tokenizer.json")?);
    let splitters = &tokenizer["pre_tokenizer"]["pretokenizers"];
    ensure!(
        config["model_type"] == "llama"
            && config["rope_scaling"].is_null()
            && splitters[0]["type"] == "Digits"
            && splitters[1]["type"] == "ByteLevel",
        "only SmolLM models can be converted from safetensors; name a repository of GGUF files"
    );
    Ok(())
}

pub fn convert(folder: &Path, target: &Path, progress: &Progress) -> Result<()> {
    check(folder)?;
    let config: Config = read(folder, "config.json")?;
    let mut source = File::open(folder.join(TENSORS))?;
    let mut length = [0; 8];
    source.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let table: Metadata = serde_json::from_reader(std::io::BufReader::new((&source).take(length)))?;
    let listed: BTreeMap<_, _> = table.tensors().into_iter().collect();
    let small =
        listed.values().map(|info| info.shape.iter().product::<usize>()).sum::<usize>() < SMALL;
    let mut tensors = Vec::new();
    for (name, info) in listed {
        let name = rename(&name).with_context(|| format!("it has an unknown tensor, {name}"))?;
        let format = match info.shape.len() {
            1 => Format::F32,
            _ if small || !name.starts_with("blk.") => Format::Q8,
            _ => Format::Q4,
        };
        let row = info.shape.last().copied().unwrap_or(0);
        ensure!(
            info.dtype == Dtype::BF16 && row > 0 && format.fits(row),
            "its tensor {name} is not whole blocks of bfloat16"
        );
        tensors.push((
            Tensor { name, shape: info.shape.clone(), format },
            8 + length + info.data_offsets.0 as u64,
            row,
        ));
    }

    let mut out = BufWriter::new(File::create(target)?);
    out.write_all(&gguf::header(
        &metadata(folder, &config)?,
        tensors.iter().map(|(tensor, ..)| tensor),
    ))?;
    let (mut done, total) = (0, tensors.iter().map(|(tensor, ..)| tensor.size() as u64).sum());
    let head = (config.hidden_size / config.num_attention_heads) as usize;
    for (tensor, start, length) in &tensors {
        let rotary = tensor.name.contains(".attn_q.") || tensor.name.contains(".attn_k.");
        let (mut bytes, mut row, mut encoded) = (vec![0; length * 2], Vec::new(), Vec::new());
        for number in 0..tensor.shape.iter().product::<usize>() / length {
            // The source holds the two rotary halves of each head apart; GGUF, in pairs.
            let within = number % head;
            let number = if rotary {
                number - within + within % 2 * (head / 2) + within / 2
            } else {
                number
            };
            source.read_exact_at(&mut bytes, start + (number * length * 2) as u64)?;
            row.clear();
            row.extend(
                bytes.as_chunks().0.iter().map(|&pair| half::bf16::from_le_bytes(pair).to_f32()),
            );
            encoded.clear();
            tensor.format.encode(&row, &mut encoded);
            out.write_all(&encoded)?;
        }
        out.write_all(&vec![0; tensor.size().next_multiple_of(gguf::ALIGNMENT) - tensor.size()])?;
        done += tensor.size() as u64;
        progress(Event::Transfer { name: "Converting the model".to_owned(), done, total });
    }
    Ok(out.into_inner()?.sync_all()?)
}

fn rename(name: &str) -> Option<String> {
    let name = name.strip_suffix(".weight")?;
    let (block, part) =
        match name.strip_prefix("model.layers.").and_then(|rest| rest.split_once('.')) {
            Some((layer, part)) => (format!("blk.{layer}."), part),
            None => (String::new(), name),
        };
    NAMES
        .iter()
        .find(|(theirs, _)| *theirs == part)
        .map(|(_, ours)| format!("{block}{ours}.weight"))
}

fn metadata(folder: &Path, config: &Config) -> Result<Vec<(&'static str, Value)>> {
    let Tokenizer { model: Vocabulary { vocab, merges }, added_tokens } =
        read(folder, "tokenizer.json")?;
    let tokens: BTreeMap<_, _> = vocab.into_iter().map(|(token, id)| (id, token)).collect();
    let (normal, control) = (1, 3);
    let types = tokens.keys().map(|&id| {
        if added_tokens.iter().any(|added| added["id"] == id) { control } else { normal }
    });
    let merges = merges.into_iter().map(|merge| match merge {
        Merge::Joined(joined) => joined,
        Merge::Pair(pair) => pair.join(" "),
    });
    let mut metadata = vec![
        ("general.architecture", Value::Text("llama".into())),
        ("llama.context_length", Value::Number(config.max_position_embeddings)),
        ("llama.embedding_length", Value::Number(config.hidden_size)),
        ("llama.block_count", Value::Number(config.num_hidden_layers)),
        ("llama.feed_forward_length", Value::Number(config.intermediate_size)),
        ("llama.attention.head_count", Value::Number(config.num_attention_heads.get())),
        ("llama.attention.head_count_kv", Value::Number(config.num_key_value_heads)),
        ("llama.attention.layer_norm_rms_epsilon", Value::Real(config.rms_norm_eps)),
        (
            "llama.rope.dimension_count",
            Value::Number(config.hidden_size / config.num_attention_heads),
        ),
        ("llama.rope.freq_base", Value::Real(config.rope_theta)),
        ("tokenizer.ggml.model", Value::Text("gpt2".into())),
        ("tokenizer.ggml.pre", Value::Text("smollm".into())),
        ("tokenizer.ggml.token_type", Value::Numbers(types.collect())),
        ("tokenizer.ggml.tokens", Value::Texts(tokens.into_values().collect())),
        ("tokenizer.ggml.merges", Value::Texts(merges.collect())),
        ("tokenizer.ggml.bos_token_id", Value::Number(config.bos_token_id)),
        ("tokenizer.ggml.eos_token_id", Value::Number(config.eos_token_id)),
        ("tokenizer.ggml.add_bos_token", Value::Truth(false)),
    ];
    let chat: serde_json::Value = read(folder, "tokenizer_config.json")?;
    metadata.extend(
        chat["chat_template"]
            .as_str()
            .map(|template| ("tokenizer.chat_template", Value::Text(template.to_owned()))),
    );
    Ok(metadata)
}
