use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::Span;

/// A column is counted from the nearest multiple of this, since one line may be a whole file.
const STRIDE_BYTES: usize = 1024;

/// A file's decoded text, with its line ends as they were saved.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    /// Built on first use, since most files never have anything reported in them.
    line_starts: OnceLock<Vec<u32>>,
    /// How many of each [`Unit`] lie before each multiple of [`STRIDE_BYTES`].
    strides: [OnceLock<Vec<u32>>; 2],
}

/// What a column counts.
#[derive(Clone, Copy)]
enum Unit {
    Character,
    Utf16,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        let (line_starts, strides) = Default::default();
        Arc::new(Self { path: path.into(), text: text.into(), line_starts, strides })
    }

    /// Decodes UTF-8, or the UTF-16 that a byte-order mark announces.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Arc<Self> {
        Self::new(path, encoding_rs::UTF_8.decode(bytes).0)
    }

    /// `None` if decoding loses a byte, so that saving the text would damage the file.
    pub fn decode_whole(path: impl Into<PathBuf>, bytes: &[u8]) -> Option<Arc<Self>> {
        let file = Self::decode(path, bytes);
        (str::from_utf8(bytes).is_ok() || !file.text().contains(char::REPLACEMENT_CHARACTER))
            .then_some(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn at(self: &Arc<Self>, span: Span) -> Location {
        Location { file: Arc::clone(self), span }
    }

    pub fn position(&self, offset: u32) -> Position {
        let (line, column) = self.place(offset, Unit::Character);
        Position { line: line + 1, column: column + 1 }
    }

    /// A line and a column as editors count them: from 0, and in UTF-16 units.
    pub fn editor_position(&self, offset: u32) -> (u32, u32) {
        self.place(offset, Unit::Utf16)
    }

    /// The way back from [`Self::editor_position`]. What lies past a line or the file is its end.
    pub fn editor_offset(&self, line: u32, column: u32) -> u32 {
        let Some(span) = self.line(line.saturating_add(1)) else { return self.text.len() as u32 };
        let mut units = 0;
        let reached = self.text[span.range()].char_indices().find(|(_, character)| {
            units += character.len_utf16() as u32;
            units > column
        });
        reached.map_or(span.end, |(at, _)| span.start + at as u32)
    }

    fn place(&self, offset: u32, unit: Unit) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset) - 1;
        (line as u32, self.units_before(offset, unit) - self.units_before(starts[line], unit))
    }

    /// The span of a line, counted from 1, without its line end.
    pub fn line(&self, line: u32) -> Option<Span> {
        let start = *self.line_starts().get(line.checked_sub(1)? as usize)? as usize;
        let end = self.line_starts().get(line as usize).map_or(self.text.len(), |at| *at as usize);
        let text = self.text[start..end].trim_end_matches(['\r', '\n']);
        Some(Span::new(start, start + text.len()))
    }

    fn units_before(&self, offset: u32, unit: Unit) -> u32 {
        let count = |from, to| {
            let [from, to] = [from, to].map(|at| self.text.floor_char_boundary(at));
            let text = &self.text[from..to];
            (match unit {
                Unit::Utf16 if !text.is_ascii() => text.encode_utf16().count(),
                _ => text.chars().count(),
            }) as u32
        };
        let strides = self.strides[unit as usize].get_or_init(|| {
            let starts = (0..=self.text.len()).step_by(STRIDE_BYTES);
            let advance = |total: &mut u32, at| {
                Some(std::mem::replace(total, *total + count(at, at + STRIDE_BYTES)))
            };
            starts.scan(0, advance).collect()
        });
        let stride = self.text.len().min(offset as usize) / STRIDE_BYTES;
        strides[stride] + count(stride * STRIDE_BYTES, offset as usize)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            // A lone CR ends a line for editors and for the official compiler.
            let breaks = self.text.match_indices(['\r', '\n']).map(|(at, _)| at);
            let after_breaks =
                breaks.filter(|&at| !self.text[at..].starts_with("\r\n")).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A span together with its file, so that it can be shown without a file database.
#[derive(Clone)]
pub struct Location {
    pub file: Arc<SourceFile>,
    pub span: Span,
}

impl Location {
    pub fn start(&self) -> Position {
        self.file.position(self.span.start)
    }

    pub fn end(&self) -> Position {
        self.file.position(self.span.end)
    }

    pub fn text(&self) -> &str {
        self.file.text.get(self.span.range()).unwrap_or_default()
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.span == other.span && self.file.path == other.file.path
    }
}

impl Eq for Location {}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.span, &self.file.path).hash(state);
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.start();
        write!(f, "{}:{line}:{column}", self.file.path.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_lines_drop_their_ends() {
        let file = SourceFile::new("a", "one\r\né = 1\n");
        assert_eq!(file.position(8), Position { line: 2, column: 3 });
        assert_eq!(file.at(file.line(1).unwrap()).text(), "one");
        assert_eq!(file.line(4), None);
    }

    #[test]
    fn editors_count_an_emoji_twice_and_never_land_inside_it() {
        let file = SourceFile::new("a", "x\r\n😀é=\r\n");
        assert_eq!(file.editor_position(9), (1, 3));
        let offsets = [0, 1, 2, 3, 99].map(|column| file.editor_offset(1, column));
        assert_eq!(offsets, [3, 3, 7, 9, 10]);
        assert_eq!(file.editor_offset(u32::MAX, 0), 12);
    }

    #[test]
    fn each_kind_of_line_end_ends_one_line() {
        let file = SourceFile::new("a", "a\rb\nc\r\n\rd");
        let lines = (1..).map_while(|line| Some(&file.text()[file.line(line)?.range()]));
        assert_eq!(lines.collect::<Vec<_>>(), ["a", "b", "c", "", "d"]);
    }

    #[test]
    fn columns_are_exact_all_along_a_long_line() {
        let file = SourceFile::new("a", format!("é\n{}", "a€".repeat(STRIDE_BYTES)));
        for (before, (offset, _)) in file.text().char_indices().skip(2).enumerate() {
            assert_eq!(
                file.position(offset as u32),
                Position { line: 2, column: before as u32 + 1 }
            );
        }
    }

    #[test]
    fn a_byte_order_mark_chooses_the_encoding() {
        assert_eq!(SourceFile::decode("a", b"\xEF\xBB\xBFhi").text(), "hi");
        assert_eq!(SourceFile::decode("a", b"\xFF\xFEh\0i\0").text(), "hi");
    }
}
