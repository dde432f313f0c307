//! Reading cloud evidence, through the real reader.
