//! Values of the right type that code tends to forget.

pub const MARKS: &str = " .,-_:;/\\=+*?!#$%&@|^~<>()[]{}'\"`";

pub const CONTROLS: [&str; 11] =
    ["\n", "\r", "\r\n", "\n\n", "\t", "\0", "\x08", "\x0b", "\x0c", "\x1b", "\x7f"];

/// Each means something to a URL, a page, a literal or `String.prototype.replace`.
pub const ESCAPES: [&str; 20] = [
    "\\\\",
    "\\n",
    "\\\"",
    "\\u0041",
    "%20",
    "%2F",
    "%25",
    "%zz",
    "&amp;",
    "&#65;",
    "$&",
    "$$",
    "$1",
    "''",
    "%C3%A9",
    "%E6%97",
    "%80",
    "${a}",
    "</script>",
    "..",
];

/// Of two to four bytes: some with no single other case, one in two parts, and some that do not show.
pub const LETTERS: [&str; 11] =
    ["é", "É", "ß", "İ", "я", "日本", "😀", "e\u{301}", "\u{a0}", "\u{2028}", "\u{feff}"];

/// What every JavaScript object has.
pub const INHERITED: [&str; 5] =
    ["__proto__", "constructor", "toString", "hasOwnProperty", "valueOf"];

/// Texts that read as something else.
pub const LOOKALIKES: [&str; 16] = [
    "true",
    "null",
    "0",
    "1",
    "-1",
    "1.5",
    "1e3",
    "007",
    "+1",
    "1.0",
    ".5",
    "0x1F",
    "no",
    "Infinity",
    "2020-01-02",
    "length",
];

pub const NUMERALS: [&str; 20] = [
    "0",
    "00",
    "01",
    "1",
    "-1",
    "0.5",
    "10.5",
    "-0.5",
    "1.0",
    "12",
    "31",
    "60",
    "99",
    "256",
    "1000",
    "4294967296",
    ".5",
    "1e3",
    "100",
    "20000000000000000000",
];

/// Zeros, and the neighbours of the places where a unit, a width or a notation changes.
pub const NUMBERS: [f64; 38] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    0.1,
    0.05,
    0.999,
    1e-7,
    9.0,
    10.0,
    8.0,
    16.0,
    31.0,
    32.0,
    33.0,
    59.0,
    60.0,
    63.0,
    64.0,
    65.0,
    99.0,
    100.0,
    127.0,
    128.0,
    255.0,
    256.0,
    999.0,
    999.5,
    1000.0,
    1023.0,
    1024.0,
    65536.0,
    999_999.0,
    2_147_483_648.0,
    4_294_967_296.0,
    1e21,
];

pub const FRUIT: [&str; 10] =
    ["apple", "pear", "plum", "fig", "lime", "kiwi", "date", "melon", "peach", "grape"];

pub const NESTINGS: [&[&str]; 2] = [&["__proto__"], &["constructor", "prototype"]];
