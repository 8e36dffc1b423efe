//! What is private reaches no suite, report, prompt or file of answers, and a package's own
//! settings spend nothing and overwrite nothing.

use crate::go;
use crate::harness::*;
use crate::probe::probe;

/// In parts, so that no scanner takes this file for a leak.
fn issued_key() -> String {
    ["sk", "live", "9QxT4mZ7pLw2Vb8Rk3Ny"].join("_")
}

/// All that a run has written.
fn written(project: &Project) -> String {
    let mut files = project.files();
    files.retain(|path, _| {
        ["test", ".testwright", "testwright.answers.jsonl"]
            .iter()
            .any(|start| path.starts_with(start))
            || path.to_string_lossy().ends_with("_test.go")
    });
    files.values().map(|bytes| String::from_utf8_lossy(bytes).into_owned()).collect()
}

#[test]
fn ignored_data_and_keys_stay_out_of_everything_and_the_package_still_loads() {
    for sandbox in ["--sandbox=namespaces", "--sandbox=landlock"] {
        let project = Project::with_source(&format!(
            "const config = require('./config.json'), local = require('./local.js'), built = require('./dist');
            const read = (name) => require('fs').readFileSync(`${{__dirname}}/${{name}}`, 'utf8');
            const KEY = '{}';
            exports.url = (user) => `db://${{user}}:${{config.db.password}}`;
            exports.basic = () => btoa(config.db.password);
            exports.isStrict = () => config.strict;
            exports.token = () => read('Private Notes/secrets.YAML');
            exports.pem = () => read('server.pem');
            exports.phrase = () => local.phrase;
            exports.header = function header() {{ return btoa(KEY) + '{0}'; }};
            exports.bundled = () => built.bundled();
            exports.triple = (a) => built.triple(a);",
            issued_key()
        ));
        let pem = ["-----BEGIN PRIVATE", "KEY-----\nMIIEvQ7Lz9Kq2Wd5Xr8Tn4Yb\n"].join(" ");
        project
            .write(".gitignore", "config.json\r\n/Private Notes/\r\nlocal.js\r\ndist\r\n")
            .write("config.json", "\u{feff}{\"db\": {\"password\": \"correct-horse\"}, \"strict\": true}")
            .write("Private Notes/secrets.YAML", "token: battery staple\n")
            .write("local.js", "module.exports = { phrase: 'open sesame' };\n")
            .write("server.pem", pem)
            .write("dist/table.json", "[3]")
            .write("dist/index.js", "exports.triple = (a) => a * require('./table.json')[0];\nexports.bundled = () => 'correct-horse';\n");
        let server = Server::new(|asked| {
            Reply::code(&format!("assert.strictEqual(lib.{}('a'), 0);", asked.function()))
        });
        let mut command = project
            .generation(&server, &[sandbox, "--max-executions=600", "--max-requests=20", "-v"]);
        let ran =
            Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_PIN"))
                .exits(0);
        project.run(&["export"]).exits(0);
        let all = written(&project) + &ran.stdout + &ran.stderr;
        for secret in ["horse", "Y29ycmVjd", "battery", "sesame", "MIIEvQ7", "9QxT4m", "c2tfbGl2Z"]
        {
            assert!(!all.contains(secret), "{secret} has leaked");
        }
        assert_has(project.suite(), "lib.triple(");
        assert_lacks(project.suite(), "isStrict");
        project.shell("mocha --recursive test/generated").exits(0);
    }
}

#[test]
fn an_ignored_folder_of_settings_is_no_build_and_a_committed_file_loses_only_its_key() {
    let project = Project::with_source(
        "const config = require('./config');\nexports.smtp = () => config.smtp;\nexports.db = () => config.db;\nexports.limit = () => require('./defaults.json').limit;\nexports.key = () => require('./defaults.json').apiKey.slice(4);\n",
    );
    project.write(".gitignore", "config/").write("config/production.json", r#"{"db": "sunshine"}"#);
    project.write(
        "config/index.js",
        "module.exports = { ...require('./production.json'), smtp: 'moonlight' };",
    );
    project.write("defaults.json", format!(r#"{{"apiKey": "{}", "limit": 5}}"#, issued_key()));
    probe(&project, &[]);
    ["sunshine", "moonlight", "9QxT4m"]
        .iter()
        .for_each(|secret| assert_lacks(written(&project), secret));
    assert_has(project.suite(), "lib.limit(), 5");
    project.shell("mocha --recursive test/generated").exits(0);
}

#[test]
fn a_granted_file_is_the_users_to_share() {
    let project =
        Project::with_source("const { unit } = require('./made.json'); exports.unit = () => unit;");
    project.write(".gitignore", "made.json").write("made.json", r#"{"unit": "furlong"}"#);
    probe(&project, &["--allow-read", "made.json"]);
    assert_has(project.suite(), "furlong");
}

#[test]
fn go_builds_in_no_private_file_and_no_key() {
    let project = go::module(&format!(
        "import _ \"embed\"\n\n//go:embed token.txt\nvar token string\n\nconst key = \"{}\"\n\nfunc Token() string {{ return token }}\n\nfunc Tail() string {{ return key[10:] }}\n\nfunc Phrase() string {{ return phrase }}\n\nfunc Twice(a int) int {{ return 2 * a }}\n",
        issued_key()
    ));
    project.write(".gitignore", "token.txt\nlocal.go\n").write("token.txt", "battery staple");
    project.write("local.go", "package lib\n\nconst phrase = \"open sesame\"\n");
    let ran = go::probing(&project, &[]);
    let all = written(&project) + &ran.stdout + &ran.stderr;
    ["battery", "sesame", "xT4mZ7"]
        .iter()
        .for_each(|secret| assert!(!all.contains(secret), "{secret} has leaked"));
    assert_has(project.read("lib_gen_test.go"), "func TestTwice");
    go::assert_clean(&project);
}

#[test]
fn a_packages_settings_reach_no_hosted_model_until_the_user_agrees() {
    let (project, server) =
        (Project::copy("tiny-calc"), Server::knowing(&[("add", "assert.equal(add(1, 2), 3);")]));
    let run = |arguments: &[&str]| {
        Ran::of(
            project
                .command(arguments)
                .env("OPENAI_API_KEY", "sk-users-own")
                .env("OPENAI_BASE_URL", &server.url),
        )
    };
    project.write("testwright.toml", "model = \"openai:priciest\"\nmax-requests = 2\n");
    assert_has(run(&["generate"]).exits(2).stderr, "model = openai:priciest, max-requests = 2");
    run(&["generate", "--dry-run"]).exits(0);
    project.write("a.scenario.toml", "model = \"openai:priciest\"\nworkspace.files.\"index.js\" = \"exports.f = () => 1;\"\n[[steps]]\nrun = \"generate\"\n");
    assert_has(run(&["eval", "--json"]).stdout, "--trust-settings");
    project.write("testwright.toml", format!("base-url = \"{}\"\nmax-requests = 2\n", server.url));
    assert_has(run(&["generate", "--model", "openai:mine"]).exits(2).stderr, "--trust-settings");
    assert_eq!(server.asked().len(), 0);

    run(&["generate", "--model", "openai:mine", "--trust-settings"]).exits(0);
    assert_eq!(server.asked().len(), 2);
    // A flag is for one command.
    run(&["generate", "--model", "openai:mine", "--max-requests", "3"]).exits(2);
}

#[test]
fn an_agreement_is_remembered_until_the_terms_change() {
    let (project, server) =
        (Project::copy("tiny-calc"), Server::knowing(&[("add", "assert.equal(add(1, 2), 3);")]));
    project.write(
        "testwright.toml",
        format!("model = 'openai:x'\nbase-url = '{}'\nmax-requests = 1\n", server.url),
    );
    project.answer(project.command(&["generate"]), "n").exits(2);
    assert_eq!(server.asked().len(), 0);
    project.answer(project.command(&["generate"]), "y").exits(0);
    std::fs::remove_dir_all(project.root.join(".testwright")).unwrap();
    project.run(&["generate"]).exits(0);
    assert_eq!(server.asked().len(), 2);
    project.edit("testwright.toml", "= 1", "= 100");
    project.run(&["generate"]).exits(2);
    assert_eq!(server.asked().len(), 2);
}

#[test]
fn export_replaces_only_a_file_of_answers() {
    let project = Project::copy("tiny-calc");
    project.generate(&Server::knowing(&[("add", "assert.equal(add(1, 2), 3);")]), &[]).exits(0);
    project.write("data.jsonl", "{\"id\": 1}\n").write(".git/HEAD", "");
    for file in ["index.js", "package.json", "data.jsonl", "testwright.toml", ".git/shallow"] {
        project.write("testwright.toml", format!("answers = \"{file}\""));
        let before = project.files().remove(std::path::Path::new(file));
        assert_has(project.run(&["export"]).exits(2).stderr, "is no file of answers");
        assert!(before == project.files().remove(std::path::Path::new(file)));
    }
    project.write("testwright.toml", "answers = \"mine.jsonl\"");
    (0..2).for_each(|_| _ = project.run(&["export"]).exits(0));
}
