//! Puts other people's text into GitHub's Markdown. In code, nothing is a link, a tag or a mention.

/// Ends a text that is cut short.
const ELLIPSIS: &str = "…";

/// At most `bytes` long, since GitHub counts bytes where its manual says characters.
pub fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.into();
    }
    text[..text.floor_char_boundary(bytes - ELLIPSIS.len())].to_owned() + ELLIPSIS
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// Markdown takes a fence of 80 backticks or more for text, so no run may come near that.
fn tamed(text: &str, bytes: usize, is_kept: fn(char) -> bool) -> String {
    let text = String::from_iter(
        cut(text, bytes).chars().map(|c| if is_kept(c) || !c.is_control() { c } else { ' ' }),
    );
    text.replace("````", "``` ` ")
}

pub fn code(text: impl ToString) -> String {
    let text = tamed(&text.to_string(), 700, |_| false);
    let (fence, padding) = (fence(&text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// It has to start at the start of a line.
pub fn block(text: &str) -> String {
    let text = tamed(text, 3000, |c| c == '\n');
    let fence = fence(&text, 3);
    format!("{fence}text\n{text}\n{fence}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_code() {
        assert_eq!(code("a/b.v"), "`a/b.v`");
        assert_eq!(code("`@everyone\n\r# x"), "`` `@everyone  # x ``");
        assert_eq!(block("```\n@everyone\r"), "````text\n```\n@everyone \n````");
        assert!(!code("`".repeat(500)).contains("``````"));
    }

    #[test]
    fn a_cut_falls_between_characters() {
        assert_eq!([cut("∀∀∀", 9), cut("∀∀∀", 8)], ["∀∀∀", "∀…"]);
    }
}
