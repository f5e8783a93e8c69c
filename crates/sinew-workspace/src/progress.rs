/// Told how long work is going, and what the user should hear meanwhile. The binary draws it; `()`
/// ignores it.
pub trait Progress: Sync {
    /// Work of `total` steps starts, or of a number of bytes that is not known.
    fn begin(&self, _title: &'static str, _total: Option<u64>) {}
    fn advance(&self, _steps: u64) {}
    fn end(&self) {}
    /// Something is amiss that has no place in a file, and does not stop the work.
    fn warn(&self, _message: &str) {}
}

impl Progress for () {}
