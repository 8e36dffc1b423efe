//! Pulls from and pushes to an OCI registry. A plugin has the CNCF's Wasm artifact layout. A
//! strategy is its text and then its plugins, so that one digest pins them all.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference as Image};
use serde_json::json;
use wasmparser::{Parser, Payload};

use super::web::is_this_machine;
use super::{check_size, sha256};
use crate::config::Reference;
use crate::domain::Problem;
use crate::tools::download;

const COMPONENT: &str = "application/wasm";
const COMPONENT_CONFIG: &str = "application/vnd.wasm.config.v0+json";
const STRATEGY: &str = "application/vnd.testwright.strategy.v1+toml";
const STRATEGY_CONFIG: &str = "application/vnd.testwright.strategy.config.v1+json";
const TITLE: &str = "org.opencontainers.image.title";

struct Registry {
    client: Client,
    image: Image,
    login: RegistryAuth,
}

impl Registry {
    fn of(image: &str) -> Result<Self> {
        let image: Image = image.parse().with_context(|| {
            Problem::input(
                "it is no reference to a registry",
                "write it as REGISTRY/NAME:TAG, with the name in lower case",
            )
        })?;
        download::choose_cryptography();
        let local = is_this_machine(image.registry());
        let client = Client::try_from(ClientConfig {
            protocol: if local { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(Duration::from_secs(20)),
            read_timeout: Some(Duration::from_secs(60)),
            use_monolithic_push: true,
            ..ClientConfig::default()
        })?;
        Ok(Self { client, login: login(image.resolve_registry())?, image })
    }
}

fn login(registry: &str) -> Result<RegistryAuth> {
    let server =
        if registry == "index.docker.io" { "https://index.docker.io/v1/" } else { registry };
    Ok(match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            RegistryAuth::Basic(user, password)
        }
        // Registries that hand out these take them as the password of an empty identity.
        Ok(DockerCredential::IdentityToken(token)) => {
            RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token)
        }
        Err(CredentialRetrievalError::CredentialDecodingError) => {
            bail!("Docker's credentials for {registry} cannot be decoded")
        }
        Err(_) => RegistryAuth::Anonymous,
    })
}

fn pinned(image: &str, digest: &str, file: &str) -> Reference {
    let name = Reference::Oci { image: image.to_owned(), file: String::new() }.origin();
    Reference::Oci { image: format!("{name}@{digest}"), file: file.to_owned() }
}

pub async fn pull(name: &str, file: &str) -> Result<(Reference, Vec<u8>)> {
    let Registry { client, image, login } = Registry::of(name)?;
    let (manifest, digest) =
        client.pull_manifest_raw(&image, &login, &[OCI_IMAGE_MEDIA_TYPE]).await?;
    let misfit = || {
        Problem::input(
            "it holds no such plugin or strategy",
            "push it with `testwright plugin push`",
        )
    };
    let manifest: OciImageManifest = serde_json::from_slice(&manifest).with_context(misfit)?;
    let wanted = |layer: &&OciDescriptor| match file {
        "" => [STRATEGY, COMPONENT].contains(&layer.media_type.as_str()),
        _ => layer
            .annotations
            .as_ref()
            .and_then(|notes| notes.get(TITLE))
            .is_some_and(|title| title == file),
    };
    let layer = manifest.layers.iter().find(wanted).with_context(misfit)?;
    check_size(layer.size as u64)?;
    // A buffer that cannot grow bounds a registry that sends more than it said.
    let mut bytes = vec![0; layer.size as usize];
    let mut buffer = Cursor::new(&mut bytes[..]);
    let pulled = client.pull_blob(&image, layer, &mut buffer).await;
    pulled.context("its content is cut short, or does not match its digest")?;
    Ok((pinned(name, &digest, file), bytes))
}

/// `files` are one component, or a strategy and then its components. Gives the lasting reference.
pub async fn push(name: &str, files: Vec<(String, Vec<u8>)>) -> Result<Reference> {
    let Registry { client, image, login } = Registry::of(name)?;
    let layers = files.into_iter().map(|(title, bytes)| {
        let kind = if Parser::is_component(&bytes) { COMPONENT } else { STRATEGY };
        ImageLayer::new(bytes, kind.into(), Some(BTreeMap::from([(TITLE.into(), title)])))
    });
    let layers: Vec<_> = layers.collect();
    let config = match &layers[..] {
        [only] if only.media_type == COMPONENT => {
            Config::new(describe(&only.data)?, COMPONENT_CONFIG.into(), None)
        }
        _ => Config::new("{}", STRATEGY_CONFIG.into(), None),
    };
    let manifest = OciImageManifest {
        media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
        ..OciImageManifest::build(&layers, &config, None)
    };
    client.push(&image, &layers, config, &login, Some(manifest)).await?;
    Ok(pinned(name, &client.fetch_manifest_digest(&image, &login).await?, ""))
}

/// The config that the Wasm artifact layout asks for.
fn describe(component: &[u8]) -> Result<String> {
    let (mut depth, mut imports, mut exports) = (0, Vec::new(), Vec::new());
    for payload in Parser::new(0).parse_all(component) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                imports.extend(section.into_iter().flatten().map(|import| import.name.name));
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                exports.extend(section.into_iter().flatten().map(|export| export.name.name));
            }
            _ => {}
        }
    }
    let config = json!({
        "created": humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [sha256(component)],
        "component": { "imports": imports, "exports": exports },
    });
    Ok(config.to_string())
}
