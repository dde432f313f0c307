//! These limits bound what a stranger's input may cost. The defaults are above what the largest cluster needs.

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Bytes in one input after unpacking.
    pub unpacked_size: u64,
    /// Files in one input.
    pub entries: u64,
    /// Bytes in one object, document or text file.
    pub object_size: u64,
    /// Levels of maps and lists in one object.
    pub depth: usize,
    /// Nodes that YAML aliases add to one object.
    pub alias_nodes: u64,
    /// Bytes of logs, texts, manifests and cloud records, which are held as they are, in all inputs together.
    pub held_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            unpacked_size: 32 << 30,
            entries: 1_000_000,
            object_size: 16 << 20,
            depth: 64,
            alias_nodes: 100_000,
            held_size: 512 << 20,
        }
    }
}

/// The reason given for something past a limit, naming the flag that moves it.
pub fn past(what: &str, limit: impl std::fmt::Display, flag: &str) -> String {
    format!("it is past the {what} limit of {limit}; raise it with --{flag}")
}

impl Limits {
    pub fn past_object_size(&self) -> String {
        past("object size", indicatif::BinaryBytes(self.object_size), "max-object-size")
    }

    pub fn past_depth(&self) -> String {
        past("nesting depth", self.depth, "max-depth")
    }
}
