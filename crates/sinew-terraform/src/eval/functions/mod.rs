//! Terraform's built-in functions.

mod collections;
mod files;
mod numbers;
mod strings;

use hcl_edit::expr::FuncCall;
use sinew_arm::{Kind, has_holes};

use super::operators::{number, whole_number};
use super::{Evaluator, Failure, Frame, Outcome, fits, invalid, mismatch, unsupported};
use crate::term::{Map, Term};
use crate::text::Text;

/// Their results are secret, differ each time, or are digests that nothing here looks into.
const OPAQUE: [&str; 20] = [
    "base64gzip",
    "base64sha256",
    "base64sha512",
    "bcrypt",
    "filebase64",
    "filebase64sha256",
    "filemd5",
    "filesha1",
    "filesha256",
    "formatdate",
    "md5",
    "plantimestamp",
    "sensitive",
    "sha1",
    "sha256",
    "sha512",
    "timeadd",
    "timestamp",
    "uuid",
    "uuidv5",
];

/// `None` from a family of functions means that the name is not one of its own.
type Family = fn(&str, &Arguments<'_>) -> Outcome<Option<Term>>;

const PURE: [Family; 5] = [
    strings::call,
    collections::list_call,
    collections::map_call,
    collections::set_call,
    numbers::call,
];

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &FuncCall, frame: &Frame) -> Outcome {
        let name = call.name.name.as_str();
        if call.name.is_namespaced() {
            return Err(unsupported(format!("`{name}` is a provider's function")));
        }
        if matches!(name, "try" | "can") {
            return self.attempt(call, frame);
        }
        let terms = call.args.iter().map(|argument| self.evaluate(argument, frame));
        let mut terms = terms.collect::<Outcome<Vec<Term>>>()?;
        if let Some(last) = terms.pop_if(|_| call.args.expand_final()) {
            terms.extend_from_slice(last.as_items().ok_or_else(|| mismatch(&last, "a list"))?);
        }
        if let ("lookup", [map, key, default @ ..]) = (name, &terms[..]) {
            return match (self.index(map, key), default) {
                (Err(Failure::Invalid(_)), [default]) if map.as_map().is_some() => {
                    Ok(default.clone())
                }
                (outcome, _) => outcome,
            };
        }
        let bytes = terms.iter().map(Term::size).sum();
        fits(bytes)?;
        if !matches!(name, "length" | "element") {
            self.spend(bytes)?;
        }
        match self.apply(name, &Arguments(&terms), frame, call) {
            // The same call on the same unknowns gives the same unknown.
            Err(Failure::Unknown) => Ok(Term::unknown(Kind::Any, &format!("{name}()"), &terms)),
            Ok(term) => self.spend(term.size()).map(|()| term),
            failed => failed,
        }
    }

    fn apply(
        &mut self,
        name: &str,
        args: &Arguments<'_>,
        frame: &Frame,
        call: &FuncCall,
    ) -> Outcome {
        self.used_entropy |= matches!(name, "timestamp" | "plantimestamp" | "uuid");
        if OPAQUE.contains(&name) {
            return Err(Failure::Unknown);
        }
        for family in PURE {
            if let Some(term) = family(name, args)? {
                return Ok(term);
            }
        }
        self.file_call(name, args, frame, frame.at(call))
    }

    fn attempt(&mut self, call: &FuncCall, frame: &Frame) -> Outcome {
        let was_trying = std::mem::replace(&mut self.is_trying, true);
        let first = call.args.iter().find_map(|argument| self.evaluate(argument, frame).ok());
        self.is_trying = was_trying;
        match first {
            _ if call.name.name.as_str() == "try" => {
                first.ok_or_else(|| invalid("every try fails"))
            }
            Some(term) if term.as_unknown().is_some() => Err(Failure::Unknown),
            _ => Ok(first.is_some().into()),
        }
    }
}

/// Each accessor converts as Terraform does, and fails as unknown where it must.
struct Arguments<'a>(&'a [Term]);

impl Arguments<'_> {
    fn get(&self, index: usize) -> Outcome<&Term> {
        self.0.get(index).ok_or_else(|| invalid("an argument is missing"))
    }

    /// A string that may have holes.
    fn text(&self, index: usize) -> Outcome<Text> {
        text(self.get(index)?)
    }

    fn string(&self, index: usize) -> Outcome<String> {
        let text = self.text(index)?;
        if has_holes(text.as_str()) { Err(Failure::Unknown) } else { Ok(text.as_str().to_owned()) }
    }

    fn number(&self, index: usize) -> Outcome<f64> {
        number(self.get(index)?)
    }

    fn integer(&self, index: usize) -> Outcome<i64> {
        whole_number(self.get(index)?)
    }

    fn items(&self, index: usize) -> Outcome<&[Term]> {
        items(self.get(index)?)
    }

    fn known_items(&self, index: usize) -> Outcome<&[Term]> {
        if self.get(index)?.is_known() { self.items(index) } else { Err(Failure::Unknown) }
    }

    fn map(&self, index: usize) -> Outcome<&Map> {
        let term = self.get(index)?;
        term.as_map().ok_or_else(|| mismatch(term, "a map"))
    }
}

fn text(term: &Term) -> Outcome<Text> {
    term.to_text().ok_or_else(|| mismatch(term, "a string"))
}

fn items(term: &Term) -> Outcome<&[Term]> {
    term.as_items().ok_or_else(|| mismatch(term, "a list"))
}
