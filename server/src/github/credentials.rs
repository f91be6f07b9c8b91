use anyhow::{Context, Result, ensure};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use proofhouse_core::decode_text;
use serde_json::json;

pub enum Credentials {
    /// Reports commit statuses.
    Token(String),
    /// Reports check runs.
    App(App),
}

pub struct App {
    id: String,
    key: EncodingKey,
}

impl Credentials {
    pub fn token(token: &str) -> Result<Self> {
        let token = token.trim();
        ensure!(
            !token.is_empty() && token.chars().all(|c| c.is_ascii_graphic()),
            "--github-token is not a token"
        );
        Ok(Self::Token(token.into()))
    }

    pub fn app(id: &str, pem: &[u8]) -> Result<Self> {
        let not_a_key = "--github-app-key is not an RSA private key in PEM form";
        let app = App {
            id: id.trim().into(),
            key: EncodingKey::from_rsa_pem(decode_text(pem).as_bytes()).context(not_a_key)?,
        };
        app.jwt().context(not_a_key)?;
        Ok(Self::App(app))
    }
}

impl App {
    /// GitHub takes one that lasts ten minutes by its own clock, which may differ from ours.
    pub(super) fn jwt(&self) -> Result<String> {
        let now = chrono::Utc::now().timestamp();
        let issuer = self.id.parse::<u64>().map_or(json!(self.id), |number| json!(number));
        let claims = json!({ "iss": issuer, "iat": now - 60, "exp": now + 8 * 60 });
        Ok(jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &self.key)?)
    }
}
