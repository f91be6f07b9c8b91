//! The door for mail.

mod contacts;
mod encryption;
mod letter;
mod mailer;
mod smtp;

pub use mailer::Mailer;
pub use smtp::Smtp;
