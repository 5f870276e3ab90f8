//! Quoting a file in a message.

const MAX_CHARACTERS: usize = 60;

/// Part of a file, made fit to quote in a one-line message.
pub fn excerpt(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut shown: String = characters.by_ref().take(MAX_CHARACTERS).collect();
    if characters.next().is_some() {
        shown.push('…');
    }
    shown
}
