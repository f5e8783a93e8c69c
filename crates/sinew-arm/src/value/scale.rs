//! How large a value is when written out. Values share their parts, so that can be far more than
//! it took to build.

use super::Value;

/// Twice the size that Azure allows a whole expanded template.
pub const MAX_VALUE_BYTES: usize = 8 << 20;
pub const MAX_VALUE_DEPTH: usize = 256;

#[derive(Clone, Copy, Default)]
pub(crate) struct Scale {
    pub values: u32,
    pub bytes: u32,
    pub has_secret: bool,
    /// How many levels lie beneath it.
    height: u16,
}

/// The limit that a value is past.
pub(crate) enum Excess {
    Depth,
    Size,
}

impl Scale {
    pub(crate) fn of(value: &Value) -> Result<Self, Excess> {
        Self::within(value, MAX_VALUE_BYTES, MAX_VALUE_DEPTH)
    }

    /// It stops as soon as it has met more than so many bytes or levels.
    fn within(value: &Value, bytes: usize, levels: usize) -> Result<Self, Excess> {
        let mut scale = Self { values: 1, bytes: 2, has_secret: false, height: 0 };
        match value.reveal() {
            Value::String(text) | Value::Partial(text) => scale.grow(text.len(), bytes)?,
            Value::Array(items) => items.iter().try_for_each(|it| scale.add(it, bytes, levels))?,
            Value::Object(object) if let Some(known) = object.scale().get() => scale = *known,
            Value::Object(object) if !object.is_empty() => {
                for (key, member) in object.iter() {
                    scale.grow(key.len(), bytes)?;
                    scale.add(member, bytes, levels)?;
                }
                _ = object.scale().set(scale);
            }
            _ => {}
        }
        scale.grow(0, bytes)?;
        scale.has_secret |= value.is_secret();
        if usize::from(scale.height) > levels { Err(Excess::Depth) } else { Ok(scale) }
    }

    fn add(&mut self, part: &Value, bytes: usize, levels: usize) -> Result<(), Excess> {
        let levels = levels.checked_sub(1).ok_or(Excess::Depth)?;
        let part = Self::within(part, bytes.saturating_sub(self.bytes as usize), levels)?;
        self.values += part.values;
        self.bytes += part.bytes;
        self.has_secret |= part.has_secret;
        self.height = self.height.max(part.height + 1);
        Ok(())
    }

    fn grow(&mut self, more: usize, limit: usize) -> Result<(), Excess> {
        let bytes = self.bytes as usize + more;
        self.bytes = bytes as u32;
        if bytes > limit { Err(Excess::Size) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object;

    #[test]
    fn an_object_is_measured_again_once_it_has_changed() {
        let mut value = Value::from(object! { "a" => object! { "b" => "text" } });
        let measured = |it: &Value| Scale::of(it).ok().map(|it| (it.bytes, it.has_secret));
        assert_eq!(measured(&value), Some((12, false)));
        let inner = value.as_object_mut().unwrap().get_mut("a").unwrap();
        inner.as_object_mut().unwrap().insert("b", Value::from("longer").into_secret());
        assert_eq!(measured(&value), Some((14, true)));
    }

    #[test]
    fn the_limits_hold_for_objects_that_were_measured_before() {
        let (mut deep, mut wide) = (Value::Null, Value::from("x".repeat(MAX_VALUE_BYTES / 3)));
        for _ in 0..MAX_VALUE_DEPTH {
            deep = object! { "a" => deep }.into();
            assert!(Scale::of(&deep).is_ok());
        }
        assert!(matches!(Scale::of(&vec![deep].into()), Err(Excess::Depth)));
        wide = object! { "a" => wide }.into();
        assert!(Scale::of(&vec![wide.clone(); 2].into()).is_ok());
        assert!(matches!(Scale::of(&vec![wide; 3].into()), Err(Excess::Size)));
    }
}
