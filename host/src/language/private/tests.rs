use super::*;

/// In parts, so that no scanner takes this file for a leak.
fn key(parts: [&str; 2]) -> String {
    parts.concat()
}

#[test]
fn keys_are_masked_and_look_alikes_are_not() {
    let pem = key([
        "'-----BEGIN RSA PRIVATE",
        r" KEY-----\nMIIEow1BAAKCAQEA7x9Q\n' + 'Zm9vYmFy8YmF6cXV4cXV1'",
    ]);
    for (text, secret) in [
        (key(["id = 'AKIA", "IOSFODNN7EXAMPLE';"]), "IOSFODNN7"),
        (key(["fetch(`?key=ghp", "_16C7e42F292c6912E7710c838347Ae178B4a`)"]), "16C7e42F"),
        (key(["const apiKey: string", " = \"9f8e7d6c5b4a\";"]), "9f8e7d"),
        (key(["dsn := \"postgres://app", ":s3cr3t9x1@db/main\""]), "s3cr3t"),
        (key(["{ Authorization: 'Bearer", " q7Lz9Kx2Wd5Xr8Tn4Y' }"]), "q7Lz9"),
        (key(["createHmac('sha256',", " 'q7Lz9Kx2Wd5Xr8Tn4Y')"]), "q7Lz9"),
        (key(["get('https://example.com/?api_key", "=q7Lz9Kx2Wd5Xr8Tn4Y&a=1')"]), "q7Lz9"),
        (key(["'Server=db;Password", "=q7Lz9Kx2Wd5Xr8Tn4Y;'"]), "q7Lz9"),
        (pem.clone(), "MIIEow"),
        (pem, "Zm9vYm"),
    ] {
        let masked = keys::redact(&text);
        assert!(!masked.contains(secret) && masked.len() == text.len(), "{masked}");
        assert_eq!(
            masked.matches(['\'', '"', '\\']).count(),
            text.matches(['\'', '"', '\\']).count()
        );
    }
    for text in [
        "const tokenChars = 'abcdefghijklmnopqrstuvwxyz0123456789';",
        "const token = sha256OfBase64Url2(input);",
        "'-----BEGIN PRIVATE KEY-----' + encodedBodyOfTheKey + footer",
        "parse('https://user:password@example.com')",
        "passwordHashAlgorithm = 'pbkdf2-sha256-i100000'",
        "hash(key + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11')",
        "integrity: 'sha512-q7Lz9Kx2Wd5XKEYr8Tn4Yq7Lz9Kx2Wd5X=='",
        "class='sk-fading-circle-container-large'",
    ] {
        assert_eq!(keys::redact(text), text);
    }
}

fn random_json(random: &mut fastrand::Rng, depth: u8) -> serde_json::Value {
    let text = |random: &mut fastrand::Rng| {
        let letters =
            ["Q", "Q7", "é", " ", "\"", "\\", "\n", ":", "/", "{", "=", "'", "\u{1}", "$"];
        String::from_iter((0..random.usize(..6)).map(|_| letters[random.usize(..letters.len())]))
    };
    match random.u8(..if depth > 2 { 4 } else { 6 }) {
        0 => random.bool().into(),
        1 => (random.f64() * 10f64.powi(random.i32(-30..30)) - 0.5).into(),
        2 | 3 => text(random).into(),
        4 => (0..random.usize(..4)).map(|_| random_json(random, depth + 1)).collect(),
        _ => ["host".to_owned(), text(random)]
            .map(|name| (name, random_json(random, depth + 1)))
            .into_iter()
            .collect(),
    }
}

#[test]
fn a_stand_in_for_json_is_json_with_none_of_its_values() {
    let (mut random, public) = (fastrand::Rng::with_seed(1), HashSet::from(["host"]));
    for _ in 0..2000 {
        let value = random_json(&mut random, 0);
        for text in [format!("{value}"), format!("{value:#}")] {
            for kind in [StandIn::Blank, StandIn::Close, StandIn::Contrary] {
                let made = kind.of(&text, &public);
                let parsed: serde_json::Value = serde_json::from_str(&made).expect(&text);
                assert_eq!(parsed.get("host").is_some(), value.get("host").is_some());
                assert!(!made.contains(['Q', 'é', '$']), "{made}");
            }
        }
    }
}

#[test]
fn only_the_close_stand_in_keeps_a_value_that_the_code_spells_out() {
    let (text, public) = (
        "[db]\nMODE=wipe\nport: 5432 # ours\nstrict = true\n",
        ["db", "MODE", "wipe", "port"].into(),
    );
    assert_eq!(StandIn::Blank.of(text, &public), "[db]\nMODE=x\nport: 1 # x\nx24 = true\n");
    assert_eq!(StandIn::Close.of(text, &public), "[db]\nMODE=wipe\nport: 22 # yy\nx29 = true\n");
    assert_eq!(StandIn::Contrary.of(text, &public), "[db]\nMODE=zzz\nport: 3 # zzz\nx28 = false\n");
}

#[test]
fn ignored_data_is_private_and_build_output_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let pem = key(["-----BEGIN PRIVATE", " KEY-----\nMIIEow1BAAKCAQEA7x9Q\n"]);
    let files = [
        (".gitignore", "*.json\n!public.json\n!src/config.json\ndist/\nkeys/\n", false),
        ("package.json", "{}", false),
        ("public.json", "{}", false),
        ("db.json", "{}", true),
        ("deep/.gitignore", "notes", false),
        ("deep/notes", "x", true),
        ("deep/.ENV.local", "A=1", true),
        ("keys/a.txt", "x", true),
        ("tls.key", &pem, true),
        ("src/config.json", "[1]", false),
        ("dist/index.js", "exports.f = () => 1;", false),
        ("dist/table.json", "[]", false),
        ("dist/config.json", "[1]", false),
        ("dist/db.json", "{}", true),
        ("dist/secrets.yaml", "a: b", true),
    ];
    for (name, text, _) in files {
        crate::tools::write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    let private = Private::find(&[folder.path()], folder.path().join(".testwright"));
    for (name, _, is_hidden) in files {
        assert_eq!(private.hides(&folder.path().join(name)), is_hidden, "{name}");
    }
}
