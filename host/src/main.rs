#![allow(dead_code)]
mod domain; mod language; mod sandbox; mod tools;
fn main(){}
