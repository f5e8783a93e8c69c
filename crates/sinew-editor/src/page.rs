//! Markdown in which users' text stays text.

#[derive(Clone, Default)]
pub struct Page(String);

impl Page {
    /// A block of Bicep.
    pub fn code(&mut self, code: &str) -> &mut Self {
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat((longest + 1).max(3));
        self.markdown(&format!("{fence}bicep\n{code}\n{fence}"))
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.markdown(&escaped(text.trim()))
    }

    /// What an item has between backticks is shown as code.
    pub(crate) fn list(&mut self, items: impl Iterator<Item = String>) -> &mut Self {
        let lines = items.map(|item| format!("- {}", with_code(&item.replace(['\r', '\n'], " "))));
        self.markdown(&Vec::from_iter(lines).join("\n"))
    }

    /// For sinew's own words.
    pub(crate) fn markdown(&mut self, block: &str) -> &mut Self {
        if !self.0.is_empty() && !block.is_empty() {
            self.0.push_str("\n\n");
        }
        self.0.push_str(block);
        self
    }

    /// `None` if it is empty.
    pub fn finish(self) -> Option<String> {
        Some(self.0).filter(|text| !text.is_empty())
    }
}

fn with_code(text: &str) -> String {
    let parts = Vec::from_iter(text.split('`'));
    let show = |(at, part): (usize, &&str)| match at % 2 == 1 {
        true => format!("`{part}`"),
        false => escaped(part),
    };
    // Markdown would pair runs of backticks in another way.
    let is_paired = parts.len() % 2 == 1 && !text.contains("``");
    if is_paired { parts.iter().enumerate().map(show).collect() } else { escaped(text) }
}

/// An image in a description would otherwise be fetched when someone hovers over a name.
fn escaped(text: &str) -> String {
    let marks = |c: char| "\\`*_[]<>#|~&".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(marks).collect()
}

#[cfg(test)]
mod tests {
    use super::with_code;

    #[test]
    fn only_paired_backticks_make_code() {
        assert_eq!(with_code("`a_b` is ![x](y)"), r"`a_b` is !\[x\](y)");
        assert_eq!(with_code("`[x]"), r"\`\[x\]");
        assert_eq!(with_code("`a``[x]`"), r"\`a\`\`\[x\]\`");
    }
}
