//! Just enough of the Language Server Protocol to ask rust-analyzer about a file.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Loading the workspace includes compiling the macro.
const PATIENCE: Duration = Duration::from_secs(600);
const CONTENT_MODIFIED: i64 = -32801;
const SERVER_CANCELLED: i64 = -32802;

pub struct Client {
    server: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    root: PathBuf,
    counter: u64,
}

/// An error as the editor would show it.
#[derive(Debug)]
pub struct Error {
    pub start: Value,
    pub message: String,
}

impl Client {
    pub fn start(mut command: Command) -> Self {
        let root = command.get_current_dir().unwrap().to_owned();
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while receive(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let input = server.stdin.take().unwrap();
        let mut client = Self {
            server,
            input,
            messages,
            root,
            counter: 0,
        };
        let parameters = json!({
            "rootUri": client.uri(""),
            "capabilities": {
                "experimental": { "serverStatusNotification": true },
                "textDocument": { "diagnostic": {}, "hover": { "contentFormat": ["markdown"] } },
            },
            // Only rust-analyzer's own view is under test, not that of `cargo check`.
            "initializationOptions": { "checkOnSave": false, "cachePriming": { "enable": false } },
        });
        client.request("initialize", parameters);
        client.notify("initialized", json!({}));
        client.wait_for(|message| message["params"]["quiescent"] == true);
        client
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self
            .root
            .join(file)
            .to_str()
            .unwrap()
            .replace('\\', "/")
            .replace(' ', "%20");
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub fn open(&mut self, file: &str) {
        let text = std::fs::read_to_string(self.root.join(file)).unwrap();
        let document =
            json!({ "uri": self.uri(file), "languageId": "rust", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the editor's text, and leaves the file as it is.
    pub fn edit(&mut self, file: &str, text: &str) {
        self.counter += 1;
        let document = json!({ "uri": self.uri(file), "version": self.counter });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    /// Errors and warnings.
    pub fn errors(&mut self, file: &str) -> Vec<Error> {
        let report = self.request(
            "textDocument/diagnostic",
            json!({ "textDocument": { "uri": self.uri(file) } }),
        );
        let items = report["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|item| item["severity"].as_u64() <= Some(2));
        items
            .map(|item| Error {
                start: item["range"]["start"].clone(),
                message: item["message"].as_str().unwrap().into(),
            })
            .collect()
    }

    pub fn ask(&mut self, question: &str, file: &str, position: Value) -> Value {
        let parameters = json!({ "textDocument": { "uri": self.uri(file) }, "position": position });
        self.request(&format!("textDocument/{question}"), parameters)
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        loop {
            self.counter += 1;
            let id = self.counter;
            self.send(
                &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters }),
            );
            let mut reply =
                self.wait_for(|message| message["id"] == id && message["method"].is_null());
            match reply["error"]["code"].as_i64() {
                None => return reply["result"].take(),
                Some(CONTENT_MODIFIED | SERVER_CANCELLED) => {}
                Some(_) => panic!("{method}: {reply}"),
            }
        }
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }));
    }

    fn send(&mut self, message: &Value) {
        let text = message.to_string();
        self.input
            .write_all(format!("Content-Length: {}\r\n\r\n{text}", text.len()).as_bytes())
            .unwrap();
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self
                .messages
                .recv_timeout(PATIENCE)
                .expect("rust-analyzer should answer");
            if wanted(&message) {
                return message;
            }
            if !message["id"].is_null() && !message["method"].is_null() {
                self.send(&json!({ "jsonrpc": "2.0", "id": message["id"], "result": null }));
            }
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn receive(output: &mut impl BufRead) -> Option<Value> {
    let headers = output
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let len = headers
        .filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())
        .last()?;
    serde_json::from_reader(output.take(len)).ok()
}
