//! GKE versions such as `1.35.7-gke.1150000`.

use std::cmp::Ordering;

fn numbers(version: &str) -> impl Iterator<Item = u64> {
    version.trim_start_matches('v').split(['.', '-']).filter(|part| *part != "gke").map_while(|part| part.parse().ok())
}

/// Compares as far as both go, so that the alias `1.35` equals any of its patches. `None` for `latest` or `-`.
pub fn compare_versions(ours: &str, theirs: &str) -> Option<Ordering> {
    numbers(ours).zip(numbers(theirs)).map(|(ours, theirs)| ours.cmp(&theirs)).reduce(Ordering::then)
}

pub fn minor_of(version: &str) -> Option<u64> {
    numbers(version).nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_compare_as_numbers() {
        assert_eq!(compare_versions("v1.35.10-gke.900", "1.35.9-gke.1150000"), Some(Ordering::Greater));
        assert_eq!(compare_versions("1.35.7-gke.900", "1.35.7-gke.1150000"), Some(Ordering::Less));
        assert_eq!(compare_versions("1.35", "1.35.7-gke.1150000"), Some(Ordering::Equal));
        assert_eq!(compare_versions("latest", "1.35.7"), None);
    }
}
