use std::borrow::Cow;

use serde::de::DeserializeOwned;

/// The text of a file that a person saved: UTF-8, or whatever its byte order mark says.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Parses a YAML file. The error is one line, with the position.
pub fn parse_yaml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_saphyr::from_str(&decode_text(bytes)).map_err(|error| error.without_snippet().to_string())
}
