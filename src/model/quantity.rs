//! Resource quantities such as `250m` and `512Mi`.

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

/// An amount of a resource, in the unit that people use for it.
pub fn format(resource: &str, amount: f64) -> String {
    match resource {
        "cpu" if amount.fract().abs() > 1e-6 => format!("{:.0}m", amount * 1e3),
        "memory" | "ephemeral-storage" => format!("{:.0}Mi", amount / 1_048_576.0),
        _ => format!("{amount:.0}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_binary_decimal_and_exponent_forms() {
        let read = ["512Mi", "250m", "2", "1e3", "1G", "lots", "inf"].map(super::parse);
        assert_eq!(read, [Some(536_870_912.0), Some(0.25), Some(2.0), Some(1e3), Some(1e9), None, None]);
    }
}
