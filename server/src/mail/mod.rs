//! The door for mail.

mod letter;
mod mailer;
mod smtp;

pub use mailer::Mailer;
pub use smtp::Smtp;
