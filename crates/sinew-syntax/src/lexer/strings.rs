//! String tokens: quotes, escapes and where interpolation starts.

use ecow::EcoString;
use sinew_source::Span;

use super::{Hole, Lexer};
use crate::TokenKind;

#[derive(Clone, Copy)]
pub(super) enum Quotes {
    Single,
    /// `'''`, after as many `$` as it takes to open a hole. With none, there are no holes.
    Triple {
        dollars: usize,
    },
}

/// A run of literal text. It has no value if it is malformed.
struct Piece {
    text: Option<EcoString>,
    opens_hole: bool,
}

impl Lexer<'_> {
    pub(super) fn opening_quotes(&mut self) -> Option<Quotes> {
        let dollars = self.count(|byte| byte == b'$');
        let Some(body) = self.rest()[dollars..].strip_prefix("'''") else {
            if dollars > 0 {
                return None;
            }
            self.at += 1;
            return Some(Quotes::Single);
        };
        let body = body.strip_prefix("\r\n").or(body.strip_prefix('\n')).unwrap_or(body);
        self.at = self.text.len() - body.len();
        Some(Quotes::Triple { dollars })
    }

    /// Reads on to a hole, giving an `open` token, or to the closing quote, giving a `closed` one.
    pub(super) fn string(
        &mut self,
        start: usize,
        quotes: Quotes,
        open: TokenKind,
        closed: TokenKind,
    ) -> TokenKind {
        let piece = match quotes {
            Quotes::Single => self.escaped_piece(start),
            Quotes::Triple { dollars } => self.raw_piece(start, dollars),
        };
        self.lexed.texts.push((self.lexed.tokens.len(), piece.text));
        if piece.opens_hole {
            self.holes.push(Hole { quotes, open_braces: 0 });
        }
        if piece.opens_hole { open } else { closed }
    }

    fn escaped_piece(&mut self, start: usize) -> Piece {
        let mut text = EcoString::new();
        let mut is_valid = true;
        loop {
            let plain = self.count(|byte| !matches!(byte, b'\'' | b'\\' | b'$' | b'\r' | b'\n'));
            text.push_str(&self.rest()[..plain]);
            self.at += plain;
            match self.rest().as_bytes() {
                [b'\'', ..] | [b'$', b'{', ..] => {
                    let opens_hole = self.rest().starts_with('$');
                    self.at += 1 + usize::from(opens_hole);
                    return Piece { text: is_valid.then_some(text), opens_hole };
                }
                [b'$', ..] => {
                    text.push('$');
                    self.at += 1;
                }
                [b'\\', ..] => match self.escape() {
                    Some(character) => text.push(character),
                    None => is_valid = false,
                },
                rest => {
                    let code = if rest.is_empty() { "BCP003" } else { "BCP004" };
                    self.error(code, Span::new(start, self.at), "this string has no closing quote");
                    return Piece { text: None, opens_hole: false };
                }
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let start = self.at;
        if self.rest().starts_with("\\u") {
            let character = self.unicode_escape();
            if character.is_none() {
                let message = r"write a code point as `\u{…}`, from 0 to 10FFFF";
                self.error("BCP133", Span::new(start, self.at), message);
            }
            return character;
        }
        let escaped = self.rest().chars().nth(1).filter(|next| !matches!(next, '\r' | '\n'));
        self.at += 1 + escaped.map_or(0, char::len_utf8);
        match escaped {
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('\\' | '\'' | '$') => escaped,
            _ => {
                let message = r"unknown escape; Bicep has \\, \', \$, \n, \r, \t and \u{…}";
                self.error("BCP006", Span::new(start, self.at), message);
                None
            }
        }
    }

    /// One escape, or two that spell a surrogate pair.
    fn unicode_escape(&mut self) -> Option<char> {
        let first = self.code_point()?;
        char::from_u32(first).or_else(|| {
            let pair = [u16::try_from(first).ok()?, u16::try_from(self.code_point()?).ok()?];
            char::decode_utf16(pair).next()?.ok()
        })
    }

    fn code_point(&mut self) -> Option<u32> {
        let braced = self.rest().strip_prefix("\\u")?;
        self.at += 2;
        let digits = braced.strip_prefix('{')?;
        let length = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
        digits[length..].strip_prefix('}')?;
        self.at += length + 2;
        u32::from_str_radix(&digits[..length], 16).ok()
    }

    fn raw_piece(&mut self, start: usize, dollars: usize) -> Piece {
        let from = self.at;
        loop {
            self.at += self.count(|byte| !matches!(byte, b'\'' | b'$'));
            let Some(&mark) = self.rest().as_bytes().first() else {
                let line = self.file.position(start as u32).line;
                let message = format!("the string that starts on line {line} has no closing `'''`");
                self.error("BCP140", Span::at(self.at as u32), message);
                return Piece { text: None, opens_hole: false };
            };
            let run = self.count(|byte| byte == mark);
            self.at += run;
            let opens_hole = mark == b'$';
            let delimiter = if opens_hole { dollars } else { 3 };
            if (1..=run).contains(&delimiter) && (!opens_hole || self.rest().starts_with('{')) {
                let text = Some(self.text[from..self.at - delimiter].into());
                self.at += usize::from(opens_hole);
                return Piece { text, opens_hole };
            }
        }
    }
}
