//! Hashes and measures a template.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sinew_arm::{Object, Value};
use siphasher::sip::SipHasher13;

use crate::model::{Compilation, Digest};

pub(crate) fn digest_of_text(json: &str) -> Digest {
    Digest {
        hash: SipHasher13::new().hash(json.as_bytes()),
        bytes: json.bytes().map(|byte| u64::from(!byte.is_ascii_whitespace())).sum(),
    }
}

pub(super) fn digest<'a>(
    template: &Object,
    nested: impl Iterator<Item = &'a Arc<Compilation>>,
) -> Digest {
    let nested = nested.filter_map(|file| Some((file.template()?.address(), file.output.digest)));
    let mut reader = Reader { nested: nested.collect(), hasher: SipHasher13::new(), bytes: 0 };
    reader.object(template);
    Digest { hash: reader.hasher.finish(), bytes: reader.bytes }
}

struct Reader {
    nested: FxHashMap<usize, Digest>,
    hasher: SipHasher13,
    bytes: u64,
}

impl Reader {
    fn value(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.text(b'"', text),
            Value::Object(object) => self.object(object),
            Value::Array(items) => {
                self.text(b'[', "");
                items.iter().for_each(|item| self.value(item));
                self.text(b']', "");
            }
            _ => self.text(b'=', &value.to_string()),
        }
    }

    fn object(&mut self, object: &Object) {
        if let Some(digest) = self.nested.get(&object.address()) {
            self.hasher.write(&digest.hash.to_le_bytes());
            self.bytes += digest.bytes;
            return;
        }
        self.text(b'{', "");
        for (key, value) in object.iter() {
            self.text(b':', key);
            self.value(value);
        }
        self.text(b'}', "");
    }

    fn text(&mut self, mark: u8, text: &str) {
        (mark, text).hash(&mut self.hasher);
        self.bytes += text.len() as u64 + 2;
    }
}
