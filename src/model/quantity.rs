//! This module reads resource quantities such as `250m` and `512Mi`, so that they can be added and compared.

const SUFFIXES: [(&str, f64); 15] = [
    ("Ki", 1024.0),
    ("Mi", 1_048_576.0),
    ("Gi", 1_073_741_824.0),
    ("Ti", 1_099_511_627_776.0),
    ("Pi", 1_125_899_906_842_624.0),
    ("Ei", 1_152_921_504_606_846_976.0),
    ("n", 1e-9),
    ("u", 1e-6),
    ("m", 1e-3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
    ("T", 1e12),
    ("P", 1e15),
    ("E", 1e18),
];

/// The amount in cores, bytes or pieces.
pub fn parse(text: &str) -> Option<f64> {
    let scaled = SUFFIXES.iter().find_map(|(suffix, scale)| Some((text.strip_suffix(suffix)?, *scale)));
    let (number, scale) = scaled.unwrap_or((text, 1.0));
    Some(number.parse::<f64>().ok()? * scale).filter(|amount| amount.is_finite())
}

const MEBI: f64 = 1_048_576.0;

/// The smallest amount of a resource that [`format`] shows.
fn step(resource: &str) -> f64 {
    match resource {
        "cpu" => 1e-3,
        "memory" | "storage" | "ephemeral-storage" => MEBI,
        _ if resource.starts_with("hugepages-") => MEBI,
        _ => 1.0,
    }
}

/// An amount of a resource, in the unit that people use for it.
pub fn format(resource: &str, amount: f64) -> String {
    let steps = (amount / step(resource)).round();
    match resource {
        "cpu" if steps % 1000.0 != 0.0 => format!("{steps}m"),
        _ if step(resource) != MEBI || steps == 0.0 => format!("{amount:.0}"),
        _ if steps % 1024.0 == 0.0 => format!("{}Gi", steps / 1024.0),
        _ => format!("{steps}Mi"),
    }
}

pub fn round_up(resource: &str, amount: f64) -> f64 {
    (amount / step(resource) - 1e-9).ceil() * step(resource)
}

pub fn round_down(resource: &str, amount: f64) -> f64 {
    (amount / step(resource) + 1e-9).floor() * step(resource)
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_binary_decimal_and_exponent_forms() {
        let read = ["512Mi", "250m", "2", "1e3", "1G", "lots", "inf"].map(super::parse);
        assert_eq!(read, [Some(536_870_912.0), Some(0.25), Some(2.0), Some(1e3), Some(1e9), None, None]);
        // `E` alone is exa. With digits after it, it is an exponent.
        let odd = ["1E", "1E3", "12e-1", ".5", "5.", "+1.5Gi", "1K", "1ki", "Mi"].map(super::parse);
        assert_eq!(
            odd,
            [Some(1e18), Some(1e3), Some(1.2), Some(0.5), Some(5.0), Some(1_610_612_736.0), None, None, None]
        );
    }
}
