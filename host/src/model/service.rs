//! The hosted services that `--model` can name, and how each is reached.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Chat,
    Completions,
    Responses,
    /// Anthropic's.
    Messages,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Service {
    /// What stands before the colon in `--model`.
    pub prefix: &'static str,
    pub protocol: Protocol,
    /// None where each customer has an address of their own.
    pub url: Option<&'static str>,
    /// Gives another address, as in the service's own SDK.
    pub url_variable: Option<&'static str>,
    /// The first that is set holds the key.
    pub key_variables: &'static [&'static str],
    /// None for a bearer token.
    pub key_header: Option<&'static str>,
    pub needs_key: bool,
    /// In tokens, where a longer prompt is cut with no error.
    pub context: Option<u32>,
    pub reports_cost: bool,
    /// Whether it answers one request at a time, while the others wait and use up their timeout.
    pub is_serial: bool,
    /// The limit on an answer and its thinking, where the service needs one or sets a vast one.
    pub answer_tokens: Option<u32>,
}

const ROOM_TO_THINK: u32 = 16_384;

const OPENAI: Service = Service {
    prefix: "openai",
    protocol: Protocol::Chat,
    url: Some("https://api.openai.com/v1"),
    url_variable: Some("OPENAI_BASE_URL"),
    key_variables: &["OPENAI_API_KEY"],
    key_header: None,
    needs_key: true,
    context: None,
    reports_cost: false,
    is_serial: false,
    answer_tokens: None,
};

pub static SERVICES: [Service; 8] = [
    OPENAI,
    Service { prefix: "completions", protocol: Protocol::Completions, ..OPENAI },
    Service { prefix: "responses", protocol: Protocol::Responses, ..OPENAI },
    Service {
        prefix: "anthropic",
        protocol: Protocol::Messages,
        url: Some("https://api.anthropic.com"),
        url_variable: Some("ANTHROPIC_BASE_URL"),
        key_variables: &["ANTHROPIC_API_KEY"],
        key_header: Some("x-api-key"),
        answer_tokens: Some(ROOM_TO_THINK),
        ..OPENAI
    },
    Service {
        prefix: "azure",
        url: None,
        url_variable: Some("AZURE_OPENAI_ENDPOINT"),
        key_variables: &["AZURE_OPENAI_API_KEY"],
        key_header: Some("api-key"),
        ..OPENAI
    },
    Service {
        prefix: "gemini",
        url: Some("https://generativelanguage.googleapis.com/v1beta/openai"),
        url_variable: None,
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        answer_tokens: Some(ROOM_TO_THINK),
        ..OPENAI
    },
    Service {
        prefix: "ollama",
        url: Some("http://localhost:11434"),
        url_variable: Some("OLLAMA_HOST"),
        key_variables: &["OLLAMA_API_KEY"],
        needs_key: false,
        context: Some(4096),
        is_serial: true,
        ..OPENAI
    },
    Service {
        prefix: "openrouter",
        url: Some("https://openrouter.ai/api/v1"),
        url_variable: None,
        key_variables: &["OPENROUTER_API_KEY"],
        reports_cost: true,
        ..OPENAI
    },
];
