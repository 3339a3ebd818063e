//! Reading a state back from its text. Text keeps no number's type, so the result is equal in a diff, if not by `==`.

use std::str::FromStr;

use super::state::{EntityState, State};
use super::text::PUNCTUATION;
use super::value::Value;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::reflect::message_pack::MAX_DEPTH;

type Parsed<T> = Result<T, &'static str>;

impl FromStr for State {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut parser = Parser(text.trim_start_matches('\u{feff}'));
        parser.state().map_err(|expected| {
            let line = 1 + text[..text.len() - parser.0.len()].matches('\n').count();
            Error::BadSnapshot { cause: format!("line {line} of its text: expected {expected}") }
        })
    }
}

/// The text still to be read.
struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn skip_spaces(&mut self) -> bool {
        !self.take_while(|c| matches!(c, ' ' | '\t' | '\r')).is_empty()
    }

    fn is_at_line_end(&mut self) -> bool {
        self.skip_spaces();
        self.0.is_empty() || self.0.starts_with('\n')
    }

    /// As `eat`, inside brackets, where lines do not matter.
    fn eat_any_line(&mut self, token: &str) -> bool {
        self.take_while(char::is_whitespace);
        self.eat(token)
    }

    fn state(&mut self) -> Parsed<State> {
        let (mut state, mut is_in_resources) = (State::default(), false);
        while !self.0.is_empty() {
            let is_indented = self.skip_spaces();
            if self.is_at_line_end() {
            } else if is_indented {
                let name = self.word()?;
                let value = if self.eat(":") { self.value(0)? } else { Value::Fields(Vec::new()) };
                if is_in_resources {
                    state.resources.insert(name, value);
                } else {
                    state.entities.last_mut().ok_or("an entity")?.components.entry(name).or_default().push(value);
                }
            } else if self.eat("next ") {
                state.next_entity = self.id()?;
            } else if self.eat("resources") {
                is_in_resources = true;
            } else {
                let id = self.id()?;
                let name = (!self.is_at_line_end() && !self.0.starts_with(':')).then(|| self.word()).transpose()?;
                state.entities.push(EntityState {
                    id,
                    name,
                    is_dormant: self.eat(": dormant"),
                    ..EntityState::default()
                });
                is_in_resources = false;
            }
            if !self.is_at_line_end() {
                return Err("the end of the line");
            }
            self.eat("\n");
        }
        Ok(state)
    }

    fn id(&mut self) -> Parsed<Entity> {
        let id = self.eat("#").then(|| self.take_while(|c| c.is_ascii_digit()).parse().ok());
        id.flatten().map(Entity::from_id).ok_or("an entity's id, such as #1")
    }

    fn word(&mut self) -> Parsed<String> {
        if self.eat("\"") {
            return self.quoted();
        }
        let word = self.take_while(|c| c != '\n' && !PUNCTUATION.contains(c)).trim();
        if word.is_empty() { Err("a name or a value") } else { Ok(word.to_owned()) }
    }

    fn quoted(&mut self) -> Parsed<String> {
        let mut text = String::new();
        loop {
            text += self.take_while(|c| !matches!(c, '"' | '\\' | '\n'));
            if self.eat("\"") {
                return Ok(text);
            } else if self.eat("\\u{") {
                let code = u32::from_str_radix(self.take_while(|c| c.is_ascii_hexdigit()), 16).ok();
                text.push(code.and_then(char::from_u32).filter(|_| self.eat("}")).ok_or("a character's code")?);
            } else {
                let escape =
                    [("\\n", '\n'), ("\\\\", '\\'), ("\\\"", '"')].into_iter().find(|(token, _)| self.eat(token));
                text.push(escape.ok_or("a closing quote")?.1);
            }
        }
    }

    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_any_line(close) {
            items.push(item(self)?);
            if !self.eat_any_line(",") && !self.0.starts_with(close) {
                return Err("a comma or a closing bracket");
            }
        }
        Ok(items)
    }

    fn value(&mut self, depth: usize) -> Parsed<Value> {
        self.skip_spaces();
        if depth > MAX_DEPTH {
            Err("a value that nests less deeply")
        } else if self.eat("[") {
            self.items("]", |parser| parser.value(depth + 1)).map(Value::List)
        } else if self.eat("{") {
            let pair = |parser: &mut Self| {
                let key = match parser.value(depth + 1)? {
                    Value::Word(name) => Value::Text(name),
                    key => key,
                };
                if parser.eat(":") { Ok((key, parser.value(depth + 1)?)) } else { Err("a colon") }
            };
            self.items("}", pair).map(Value::from_pairs)
        } else if self.eat("\"") {
            self.quoted().map(Value::Text)
        } else {
            self.word().map(scalar)
        }
    }
}

/// Whatever prints as this word.
fn scalar(word: String) -> Value {
    let entity = || word.strip_prefix('#')?.parse().ok().map(|id| Value::Entity(Entity::from_id(id)));
    let guess = word.parse().map(Value::Int).or_else(|_| word.parse().map(Value::F64));
    let guess = guess.or_else(|_| word.parse().map(Value::Bool)).ok().or_else(entity).unwrap_or(Value::Null);
    if guess.to_string() == word { guess } else { Value::Word(word) }
}
