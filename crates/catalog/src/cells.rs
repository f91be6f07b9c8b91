/// The format has no quoting, and `-` stands for nothing.
pub fn tsv_line(cells: &[&str]) -> String {
    let cell = |text: &&str| if text.is_empty() { "-".into() } else { text.replace(['\t', '\n', '\r'], " ") };
    Vec::from_iter(cells.iter().map(cell)).join("\t") + "\n"
}

pub fn markdown_line(cells: &[&str]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// Makes a catalog's words stay words in a Markdown cell.
pub fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '|' | '<' | '>' | '[' | ']' | '\\' | '`' | '*' | '&' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}
