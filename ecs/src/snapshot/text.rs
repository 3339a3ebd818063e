//! A state as text: a line for each entity, and below it one for each instance of a component.

use std::fmt::{self, Display, Formatter, Write};

use super::state::{EntityState, State};
use super::value::Value;

/// What ends a word that has no quotes.
pub(super) const PUNCTUATION: &str = "\",:[]{}";
/// A value that is longer goes on several lines, so that a change to it is a short one in a pull request.
const LINE_BYTES: usize = 110;

/// Text that is printed bare if it can be read back so.
pub(super) struct Word<'a>(pub &'a str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_bare = !self.0.is_empty()
            && self.0.trim() == self.0
            && !self.0.contains(|c| is_escaped(c) || PUNCTUATION.contains(c));
        if is_bare { f.write_str(self.0) } else { quoted(self.0, f) }
    }
}

/// Not `Debug`'s choice, which follows the compiler's version of Unicode.
fn is_escaped(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn quoted(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    text.chars().try_for_each(|c| match c {
        '"' | '\\' => write!(f, "\\{c}"),
        '\n' => f.write_str("\\n"),
        _ if is_escaped(c) => write!(f, "{}", c.escape_unicode()),
        _ => f.write_char(c),
    })?;
    f.write_char('"')
}

impl Value {
    /// The parts of a struct or a map, each with its key as text.
    pub(super) fn entries(&self) -> Option<Vec<(String, &Value)>> {
        let key = |key: &Value| if let Self::Text(text) = key { Word(text).to_string() } else { key.to_string() };
        match self {
            Self::Fields(fields) => Some(fields.iter().map(|(name, value)| (Word(name).to_string(), value)).collect()),
            Self::Map(pairs) => Some(pairs.iter().map(|(name, value)| (key(name), value)).collect()),
            _ => None,
        }
    }

    /// Writes the value on as many lines as it needs. All but the first are indented.
    fn write_wrapped(&self, indent: usize, f: &mut Formatter<'_>) -> fmt::Result {
        let (line, inner) = (self.to_string(), indent + 2);
        match (self, line.len() > LINE_BYTES) {
            (Self::List(items), true) => {
                f.write_char('[')?;
                // Rows of a fixed count, so that one longer number does not reflow the rest.
                let is_short = |item: &Value| {
                    matches!(item, Self::Int(_) | Self::Bool(_) | Self::F32(_) | Self::F64(_) | Self::Entity(_))
                };
                let per_row = if items.iter().all(is_short) { 10 } else { 1 };
                for (index, item) in items.iter().enumerate() {
                    if index % per_row == 0 {
                        write!(f, "\n{:inner$}", "")?
                    } else {
                        f.write_char(' ')?
                    }
                    item.write_wrapped(inner, f)?;
                    f.write_char(',')?;
                }
                write!(f, "\n{:indent$}]", "")
            }
            (Self::Fields(_) | Self::Map(_), true) => {
                f.write_char('{')?;
                for (key, value) in self.entries().unwrap_or_default() {
                    write!(f, "\n{:inner$}{key}: ", "")?;
                    value.write_wrapped(inner, f)?;
                    f.write_char(',')?;
                }
                write!(f, "\n{:indent$}}}", "")
            }
            _ => f.write_str(&line),
        }
    }
}

/// One line. Values that differ in any bit print differently.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::F32(number) if number.is_nan() => write!(f, "NaN({:#x})", number.to_bits()),
            Self::F64(number) if number.is_nan() => write!(f, "NaN({:#x})", number.to_bits()),
            Self::F32(number) => write!(f, "{number:?}"),
            Self::F64(number) => write!(f, "{number:?}"),
            Self::Entity(entity) => write!(f, "{entity}"),
            Self::Text(text) => quoted(text, f),
            Self::Word(word) => Word(word).fmt(f),
            Self::Bytes(bytes) => {
                f.write_str("0x").and_then(|()| bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")))
            }
            Self::List(items) => {
                f.write_char('[')?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_char(']')
            }
            Self::Fields(_) | Self::Map(_) => {
                f.write_char('{')?;
                for (index, (key, value)) in self.entries().unwrap_or_default().into_iter().enumerate() {
                    write!(f, "{}{key}: {value}", comma(index))?;
                }
                f.write_char('}')
            }
        }
    }
}

impl EntityState {
    /// Its id, and its name if it has one.
    pub(super) fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| self.id.to_string(), |name| format!("{} {}", self.id, Word(name)))
    }
}

fn write_item(name: &str, value: &Value, f: &mut Formatter<'_>) -> fmt::Result {
    write!(f, "  {}", Word(name))?;
    if !matches!(value, Value::Fields(fields) if fields.is_empty()) {
        f.write_str(": ")?;
        value.write_wrapped(2, f)?;
    }
    f.write_char('\n')
}

impl Display for EntityState {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}{}", self.title(), if self.is_dormant { ": dormant" } else { "" })?;
        self.components
            .iter()
            .try_for_each(|(name, instances)| instances.iter().try_for_each(|value| write_item(name, value, f)))
    }
}

impl Display for State {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "next {}", self.next_entity)?;
        if !self.resources.is_empty() {
            f.write_str("resources\n")?;
        }
        self.resources.iter().try_for_each(|(name, value)| write_item(name, value, f))?;
        self.entities.iter().try_for_each(|entity| entity.fmt(f))
    }
}
