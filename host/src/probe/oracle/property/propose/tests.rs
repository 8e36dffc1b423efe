use super::*;
use crate::probe::oracle::property::examiner::Style;

/// What is proposed for the first of these functions, beyond what is for all. A name after a `#`
/// is a method's, and one after a `.` is another member of its object.
fn statements(names: &str, doc: &str) -> Vec<String> {
    let (members, names): (Vec<_>, Vec<_>) = names.split(' ').partition(|one| one.starts_with('.'));
    let subject = |(function, name): (usize, &&str)| Subject {
        function,
        name: name.trim_start_matches('#').to_owned(),
        owner: String::new(),
        doc: doc.to_owned(),
        style: if name.starts_with('#') { Style::Method } else { Style::Function },
        inputs: 3,
        parameters: Vec::new(),
        derives: false,
        converts: false,
        peers: members.iter().map(|one| Callee::Method(one[1..].to_owned())).collect(),
        offers: Vec::new(),
    };
    let all = Vec::from_iter(names.iter().enumerate().map(subject));
    let proposed = propose(&Question { subject: &all[0], all: &all, texts: &[] }).into_iter();
    let own = proposed.filter(|one| matches!(one.ground, Ground::Names | Ground::Docs));
    own.map(|one| one.statement).collect()
}

#[test]
fn names_and_docs_suggest_properties() {
    for (names, doc, statement) in [
        ("stringify parse", "", "parse undoes stringify"),
        ("parse stringify", "", "parse reads back what stringify writes of its result"),
        ("encodeBase64 decodeHex decodeBase64", "", "decodeBase64 undoes encodeBase64"),
        ("hexToRgb rgbToHex", "", "rgbToHex undoes hexToRgb"),
        ("hex2rgb rgb2hex", "", "rgb2hex undoes hex2rgb"),
        ("flatten unflatten", "", "unflatten undoes flatten"),
        ("Bytes ParseBytes", "", "ParseBytes undoes Bytes"),
        ("#String NewVersion", "", "NewVersion undoes String"),
        ("normalizeUrl", "", "normalizeUrl leaves its own result as it is"),
        ("deepEqual", "", "deepEqual gives the same in either order"),
        ("lt gt", "", "lt mirrors gt"),
        ("read readSync", "", "readSync agrees with read"),
        ("isValid parse", "", "parse reads what isValid accepts"),
        ("#add add", "", "the method add agrees with the function"),
        ("#push .size .toArray", "", "size counts the toArray after push"),
        ("#set .get", "", "get gives what set has stored"),
        ("#encode .decode", "", "decode undoes encode"),
        ("diff applyPatch", "", "applyPatch leads to the second argument of diff"),
        ("SIWithDigits SI ParseSI", "", "ParseSI undoes SIWithDigits"),
        ("compare gte", "", "compare agrees with gte"),
        ("setProperty getProperty", "", "getProperty gives what setProperty has stored"),
        ("#push .size .isEmpty", "", "isEmpty agrees with size after push"),
        ("#pop .peek", "", "pop gives what peek has shown"),
        ("#slice .toArray", "", "slice agrees with the slice of what toArray gives"),
        ("stringify", "", "stringify agrees with JSON.stringify"),
        ("uneval", "", "uneval writes code for its argument"),
        ("cloneDeep", "", "cloneDeep copies all that its argument holds"),
        ("mend", "Gives valid JSON.", "mend gives JSON"),
        ("merge", "Does not mutate\n its input.", "merge leaves its first argument alone"),
        ("score", "Returns a number between 0 and 1.", "score gives at most 1"),
        ("read", "Gives `null` if it is invalid.", "read answers bad input, and does not throw"),
    ] {
        let all = statements(names, doc);
        assert!(all.iter().any(|one| one == statement), "{names}: {all:?}");
    }
}

#[test]
fn other_members_can_give_a_name_another_meaning() {
    for (names, beside, statement) in [
        ("#add .size .max", " .min", "size is at most max after add"),
        ("#add .len .items .get", " .getAt", "get agrees with items after add"),
    ] {
        let is_proposed = |names: &str| statements(names, "").iter().any(|one| one == statement);
        assert!(is_proposed(names) && !is_proposed(&format!("{names}{beside}")), "{names}");
    }
}

#[test]
fn names_that_only_look_so_suggest_nothing() {
    for (names, doc) in [
        ("encodePath encode decode", ""),
        ("encodeBase64 decodeHex", ""),
        ("join parse", ""),
        ("lessOrEqual", ""),
        ("setProperty getValue", ""),
        ("RepairError", "Repairs have failed."),
        ("clamp", "Takes a number between 0 and 1. Returns it."),
        ("read", "Gives null if it is invalid, and throws if it is no text."),
    ] {
        assert_eq!(statements(names, doc), [""; 0], "{names}");
    }
}
