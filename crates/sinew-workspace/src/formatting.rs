//! Formatting files as they are saved, in the style that `bicepconfig.json` asks for.

use std::io::{self, Write};
use std::path::Path;

use sinew_arm::Value;
use sinew_format::{FormatError, Indent, Newline, Style};
use sinew_source::{Diagnostic, Files, SourceFile};
use sinew_syntax::{Tree, parse};

use crate::output::is_stream;
use crate::{BicepConfig, Disk, FileKind, is_writable, write_atomically};

/// The style under `formatting`, with the defaults for what it leaves out.
pub fn style_of(config: &BicepConfig) -> Result<Style, Box<Diagnostic>> {
    let section = config.setting("formatting");
    let usual = Style::default();
    if section.is_null() {
        return Ok(usual);
    }
    if section.as_object().is_none() {
        return Err(config.fault("formatting", "'formatting' must be an object".into()).into());
    }
    let number = |value: &Value| u32::try_from(value.as_int()?).ok();
    let size = |value: &Value| number(value).filter(|size| *size <= Style::MAX_INDENT_SIZE);
    let sizes = format!("a number from 0 to {}", Style::MAX_INDENT_SIZE);
    let width = read_setting(config, "width", "a number of columns", number)?;
    let indent = read_setting(config, "indentKind", Indent::NAMES, |it| it.as_str()?.parse().ok())?;
    let newline =
        read_setting(config, "newlineKind", Newline::NAMES, |it| it.as_str()?.parse().ok())?;
    let final_newline =
        read_setting(config, "insertFinalNewline", "true or false", Value::as_bool)?;
    Ok(Style {
        width: width.unwrap_or(usual.width),
        indent: indent.unwrap_or(usual.indent),
        indent_size: read_setting(config, "indentSize", &sizes, size)?.unwrap_or(usual.indent_size),
        newline: newline.unwrap_or(usual.newline),
        final_newline: final_newline.unwrap_or(usual.final_newline),
    })
}

fn read_setting<T>(
    config: &BicepConfig,
    name: &str,
    wanted: &str,
    convert: impl Fn(&Value) -> Option<T>,
) -> Result<Option<T>, Box<Diagnostic>> {
    let path = format!("formatting.{name}");
    let fault = || config.fault(&path, format!("'{path}' must be {wanted}")).into();
    let value = Some(config.setting(&path)).filter(|value| !value.is_null());
    value.map(|value| convert(value).ok_or_else(fault)).transpose()
}

/// A file and its new text, which is saved as UTF-8 without a byte-order mark.
pub struct Formatted {
    pub original: Tree,
    pub text: String,
    /// Whether saving it would change a byte.
    pub is_changed: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Unformatted {
    #[error("it is neither UTF-8 nor UTF-16, so saving would damage it")]
    Encoding,
    #[error(transparent)]
    Format(#[from] FormatError),
}

pub fn format_source(path: &Path, saved: &[u8], style: &Style) -> Result<Formatted, Unformatted> {
    let file = SourceFile::decode_whole(path, saved).ok_or(Unformatted::Encoding)?;
    let original = parse(file, FileKind::dialect_of(path));
    let text = sinew_format::format(&original, style)?;
    Ok(Formatted { is_changed: text.as_bytes() != saved, original, text })
}

impl Formatted {
    /// Writes the text, unless `target` holds it already. Only Bicep is ever replaced.
    pub fn save_as(&self, target: &Path) -> io::Result<()> {
        let text = self.text.as_bytes();
        if is_stream(target) {
            return std::fs::File::options().append(true).open(target)?.write_all(text);
        }
        let is_own = target == self.original.file.path();
        if is_own && !self.is_changed {
            return Ok(());
        }
        if !is_own && target.is_file() {
            let old = Disk.read(target).map_err(io::Error::other)?;
            if old == text {
                return Ok(());
            }
            let as_bicep = || parse(SourceFile::decode(target, &old), self.original.dialect);
            let is_named_alike = FileKind::of(target) == FileKind::of(self.original.file.path());
            if !is_named_alike && !as_bicep().diagnostics.is_empty() {
                return Err(io::Error::other(
                    "refusing to replace a file of another kind; remove it first if you mean to",
                ));
            }
        }
        if target.is_file() && !is_writable(target) {
            return Err(io::Error::other("it is read-only"));
        }
        std::fs::create_dir_all(target.with_file_name(""))?;
        write_atomically(target, text)
    }
}
