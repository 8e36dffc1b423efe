//! A model server that answers from a script, for faults and exact sequences.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub struct Server {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

#[derive(Clone)]
pub struct Asked {
    /// Counted from 0.
    pub number: usize,
    pub when: std::time::Instant,
    pub path: String,
    pub headers: String,
    pub body: Value,
}

pub enum Reply {
    Text(String),
    Raw {
        status: u16,
        headers: Vec<&'static str>,
        body: Vec<u8>,
    },
    Never,
    /// It goes on sending for as long as anyone reads.
    Endless,
    /// The connection closes half way through this.
    Cut(Vec<u8>),
}

impl Reply {
    /// Bare statements are given a case, and any imports are left to repair.
    pub fn code(code: &str) -> Self {
        let code = if code.contains("it(") {
            code.to_owned()
        } else {
            format!("it('works', async () => {{ {code} }});")
        };
        Self::Text(format!("```js\n{code}\n```"))
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::Raw { status, headers: Vec::new(), body: body.to_string().into() }
    }
}

impl Asked {
    pub fn prompt(&self) -> String {
        super::items(&self.body["messages"])
            .map(|message| &message["content"])
            .chain([&self.body["prompt"]])
            .filter_map(Value::as_str)
            .collect()
    }

    /// The name of the function that the chat template asks about.
    pub fn function(&self) -> String {
        let prompt = self.prompt();
        let mut quoted = prompt.split("test `").skip(1).filter_map(|rest| rest.split('`').next());
        let call = quoted.find(|call| call.contains(['(', '.'])).unwrap_or("");
        let call = call.rsplit_once(").").map_or(call, |(_, method)| method);
        call.split('(').next().unwrap().rsplit(['.', ' ']).next().unwrap().to_owned()
    }
}

impl Server {
    pub fn new(script: impl Fn(&Asked) -> Reply + Send + Sync + 'static) -> Self {
        let http = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}/v1", http.local_addr().unwrap()),
            asked: Arc::default(),
        };
        let (script, log) = (Arc::new(script), server.asked.clone());
        std::thread::spawn(move || {
            for stream in http.incoming().flatten() {
                let (script, log) = (script.clone(), log.clone());
                std::thread::spawn(move || serve(stream, &*script, &log));
            }
        });
        server
    }

    /// Answers with the code for the function that is asked about, and with prose for any other.
    pub fn knowing(tests: &[(&str, &str)]) -> Self {
        let tests: Vec<_> =
            tests.iter().map(|&(name, code)| (name.to_owned(), code.to_owned())).collect();
        Self::new(move |asked| match tests.iter().find(|(name, _)| *name == asked.function()) {
            Some((_, code)) => Reply::code(code),
            None => Reply::Text("I would rather not.".into()),
        })
    }

    /// Is right about a function of [`Project::numbered`](super::Project::numbered) only at a retry.
    pub fn learner(asked: &Asked) -> Reply {
        let (name, right) = (asked.function(), asked.prompt().contains("was rejected"));
        Reply::code(&format!("assert.equal({name}(2), {});", if right { &name[1..] } else { "-1" }))
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn serve(
    mut stream: TcpStream,
    script: &impl Fn(&Asked) -> Reply,
    log: &Mutex<Vec<Asked>>,
) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let (path, headers) = (head.split(' ').nth(1)?.to_owned(), head.to_lowercase());
    let length =
        headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let asked = {
        let mut log = log.lock().unwrap();
        let asked =
            Asked { number: log.len(), when: std::time::Instant::now(), path, headers, body };
        log.push(asked.clone());
        asked
    };
    let reply = match script(&asked) {
        Reply::Text(text) if asked.path.ends_with("/messages") => Reply::json(
            200,
            json!({ "content": [{ "type": "thinking", "thinking": "Hm." }, { "type": "text", "text": text }], "usage": { "input_tokens": 10, "output_tokens": 5 } }),
        ),
        Reply::Endless => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?;
            return std::io::copy(&mut std::io::repeat(b' '), &mut stream).ok().map(drop);
        }
        Reply::Text(text) => {
            let choice = if asked.body["prompt"].is_null() {
                json!({ "message": { "content": text } })
            } else {
                json!({ "text": text })
            };
            Reply::json(
                200,
                json!({ "choices": [choice], "usage": { "prompt_tokens": 10, "completion_tokens": 5 } }),
            )
        }
        Reply::Cut(body) => {
            let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
            return stream.write_all(&[head.as_bytes(), &body[..body.len() / 2]].concat()).ok();
        }
        other => other,
    };
    let Reply::Raw { status, headers, body } = reply else {
        return stream.read_to_end(&mut Vec::new()).ok().map(drop);
    };
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(&[head.into_bytes(), body].concat()).ok()
}
