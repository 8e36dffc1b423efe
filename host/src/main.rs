#![allow(dead_code)]
mod config; mod domain; mod language; mod model; mod plugin; mod sandbox; mod store; mod tools;
fn main() {}
