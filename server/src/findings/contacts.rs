//! Whom a project wants told. Nothing that is read here is shown to anyone but a maintainer.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lettre::message::Mailbox;
use proofhouse_model::parse_yaml;
use proofhouse_model::upload::clean_path;
use serde::Deserialize;
use serde_json::Value;

use super::encryption::Key;

const ARMOUR: &str = "-----BEGIN PGP";

/// The fields of a `project.yaml` as they stand, so that one which is wrong does not hide the others.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Contacts {
    primary_contact: Value,
    auto_ccs: Value,
    /// A key under a name that is nearly right must not be overlooked.
    #[serde(
        alias = "PGP",
        alias = "gpg",
        alias = "GPG",
        alias = "pgp_key",
        alias = "gpg_key",
        alias = "pgp-key"
    )]
    pgp: Value,
    /// Where `pgp` names a file from.
    #[serde(skip)]
    folder: PathBuf,
}

pub struct Recipients {
    pub primary: Mailbox,
    pub copies: Vec<Mailbox>,
    /// Why some of `auto_ccs` are left out.
    pub unusable: Option<String>,
    pub key: Option<Key>,
}

impl Contacts {
    /// The private folder's addresses take the place of the catalog's. A key in either place applies.
    pub fn read(catalog: &Path, private: Option<&Path>, project: &str) -> Result<Self> {
        let listed = Self::in_folder(&catalog.join("projects"), project).context("in the catalog")?;
        let private =
            private.map(|folder| Self::in_folder(folder, project)).transpose().context("in --contacts")?;
        Ok(match (private.flatten(), listed.unwrap_or_default()) {
            (None, listed) => listed,
            (Some(private), listed) => {
                let (pgp, folder) = match private.pgp {
                    Value::Null => (listed.pgp, listed.folder),
                    own => (own, private.folder),
                };
                match private.primary_contact {
                    Value::Null if private.auto_ccs.is_null() => Self { pgp, folder, ..listed },
                    Value::Null => Self { pgp, folder, auto_ccs: private.auto_ccs, ..listed },
                    primary_contact => Self { pgp, folder, primary_contact, auto_ccs: private.auto_ccs },
                }
            }
        })
    }

    fn in_folder(projects: &Path, project: &str) -> Result<Option<Self>> {
        // A folder that is gone must not pass for a project with no contact.
        ensure!(projects.is_dir(), "the folder of projects is missing");
        let names = ["", "projects/"]
            .into_iter()
            .flat_map(|wrapper| ["yaml", "yml"].map(|end| format!("{wrapper}{project}/project.{end}")));
        for name in names {
            let file = projects.join(&name);
            let yaml = match std::fs::read(&file) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.with_context(|| format!("cannot read {name}"))?,
            };
            let contacts: Option<Self> = parse_yaml(&yaml).map_err(|cause| anyhow!("{name}: {cause}"))?;
            return Ok(contacts.map(|contacts| Self { folder: file.with_file_name(""), ..contacts }));
        }
        Ok(None)
    }

    /// Whether the project has asked that nobody be told.
    pub fn is_withheld(&self) -> bool {
        self.primary_contact.as_str().is_some_and(|contact| contact.trim().eq_ignore_ascii_case("n/a"))
    }

    /// `None` if nobody is to be told. An error means that nobody can be told safely.
    pub fn recipients(&self, with_copies: bool) -> Result<Option<Recipients>> {
        if self.is_withheld() || is_blank(&self.primary_contact) {
            return Ok(None);
        }
        let primary = mailbox(&self.primary_contact).context("`primary_contact` cannot be used")?;
        let key = self.key().context("the `pgp` key cannot be used")?;
        let listed = match &self.auto_ccs {
            _ if key.is_some() || !with_copies => &[],
            Value::Array(listed) => &listed[..],
            one => std::slice::from_ref(one),
        };
        let mut recipients = Recipients { primary, copies: Vec::new(), unusable: None, key };
        for copy in listed.iter().filter(|copy| !is_blank(copy)).map(mailbox) {
            match copy {
                Ok(copy) if recipients.all().any(|known| known.email == copy.email) => {}
                Ok(copy) => recipients.copies.push(copy),
                Err(cause) => {
                    recipients.unusable = Some(format!("one of `auto_ccs` cannot be used: {cause}"))
                }
            }
        }
        Ok(Some(recipients))
    }

    fn key(&self) -> Result<Option<Key>> {
        if self.pgp.is_null() {
            return Ok(None);
        }
        let expected = "give an armoured public key, or the name of a key's file beside project.yaml";
        let text = self.pgp.as_str().context(expected)?.trim();
        if text.contains(ARMOUR) {
            return Key::parse(text.as_bytes()).map(Some);
        }
        let file =
            clean_path(text).ok().flatten().and_then(|name| std::fs::read(self.folder.join(name)).ok());
        Key::parse(&file.context(expected)?).map(Some)
    }
}

impl Recipients {
    pub fn all(&self) -> impl Iterator<Item = &Mailbox> {
        [&self.primary].into_iter().chain(&self.copies)
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn mailbox(value: &Value) -> Result<Mailbox> {
    let text = value.as_str().map(str::trim).filter(|text| !text.contains(char::is_control));
    text.and_then(|text| text.parse().ok())
        .with_context(|| format!("{:.200} is not one address", value.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(listed: &str, private: &str) -> Contacts {
        let root = tempfile::tempdir().unwrap();
        for (folder, yaml) in [("projects/p", listed), ("private/p", private)] {
            std::fs::create_dir_all(root.path().join(folder)).unwrap();
            std::fs::write(root.path().join(folder).join("project.yaml"), yaml).unwrap();
        }
        Contacts::read(root.path(), Some(&root.path().join("private")), "p").unwrap()
    }

    fn addresses(contacts: &Contacts) -> Vec<String> {
        let recipients = contacts.recipients(true).unwrap();
        recipients.iter().flat_map(Recipients::all).map(|mailbox| mailbox.email.to_string()).collect()
    }

    #[test]
    fn contacts_are_read_as_people_write_them() {
        let ways = [
            "primary_contact: a@example.org\nauto_ccs: [b@example.org, a@example.org, b@example.org]",
            "\u{feff}primary_contact: \"A <a@example.org> \"\r\nauto_ccs: b@example.org\r\npgp:\r\n",
            "primary_contact: |\n  a@example.org\nauto_ccs:\n  - b@example.org\n  -\n",
        ];
        for yaml in ways {
            assert_eq!(addresses(&read(yaml, "")), ["a@example.org", "b@example.org"], "{yaml}");
        }
        assert!(read("primary_contact: ' N/A'", "").is_withheld());
        assert!(addresses(&read("auto_ccs: [b@example.org]", "")).is_empty());
    }

    #[test]
    fn private_addresses_replace_the_catalogs_and_do_not_drop_its_key() {
        let (listed, private) =
            ("primary_contact: n/a\nauto_ccs: [old@example.org]", "primary_contact: a@example.org");
        assert_eq!(addresses(&read(listed, private)), ["a@example.org"]);
        assert!(read("gpg: missing.asc", private).recipients(true).is_err());
    }

    #[test]
    fn what_is_no_key_or_no_single_address_is_never_taken_for_none() {
        let keys = [
            "''",
            "0123ABCD",
            "[a]",
            "../../etc/passwd",
            "https://example.org/key.asc",
            "'-----BEGIN PGP X'",
        ];
        for key in keys {
            assert!(
                read(&format!("primary_contact: a@example.org\npgp: {key}"), "").recipients(true).is_err(),
                "{key}"
            );
        }
        for address in [r#""a@example.org\r\nBcc: b@example.org""#, "a@example.org, b@example.org", "none"] {
            assert!(read(&format!("primary_contact: {address}"), "").recipients(true).is_err(), "{address}");
        }
    }
}
