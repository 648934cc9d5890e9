//! JSON errors that are safe to show.

/// Why the text was refused. A misplaced value is not quoted back, because it may be a secret.
pub fn cause(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    match cause.rsplit_once(", expected ") {
        Some((_, expected)) if error.is_data() => format!("expected {expected}"),
        _ => cause,
    }
}
