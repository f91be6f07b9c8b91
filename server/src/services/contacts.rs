//! Whom a project wants told. Nothing that is read here is shown to anyone but a maintainer.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lettre::message::Mailbox;
use proofhouse_core::{clean_path, parse_yaml};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::encryption::{ARMOUR, Key};

const WRAPPERS: [&str; 2] = ["", "projects/"];

/// The fields of a `project.yaml` as they stand, so that one which is wrong does not hide the others.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Contacts {
    primary_contact: Value,
    auto_ccs: Value,
    pgp: Value,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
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
    pub fn in_catalog(folder: &Path, project: &str) -> Result<Self> {
        Ok(Self::in_folder(folder, project).context("in the catalog")?.unwrap_or_default())
    }

    pub fn private(folder: &Path, project: &str) -> Result<Option<Self>> {
        Self::in_folder(folder, project).context("in --contacts")
    }

    /// The projects that have a file in a private folder, whether or not it can be read.
    pub fn private_projects(folder: &Path) -> Vec<String> {
        let entries =
            WRAPPERS.into_iter().flat_map(|wrapper| folder.join(wrapper).read_dir()).flatten().flatten();
        let names =
            entries.filter(|entry| entry.path().is_dir()).flat_map(|entry| entry.file_name().into_string());
        names.filter(|project| !matches!(Self::in_folder(folder, project), Ok(None))).collect()
    }

    /// Private addresses take the place of the catalog's. A key in either place applies.
    pub fn overridden_by(mut self, private: Self) -> Self {
        if !private.pgp.is_null() {
            (self.pgp, self.folder) = (private.pgp, private.folder);
        }
        if !private.primary_contact.is_null() {
            (self.primary_contact, self.auto_ccs) = (private.primary_contact, private.auto_ccs);
        } else if !private.auto_ccs.is_null() {
            self.auto_ccs = private.auto_ccs;
        }
        self.others.extend(private.others);
        self
    }

    fn in_folder(projects: &Path, project: &str) -> Result<Option<Self>> {
        // A folder that is gone must not pass for a project with no contact.
        ensure!(projects.is_dir(), "the folder of projects is missing");
        let names = WRAPPERS
            .into_iter()
            .flat_map(|wrapper| ["yaml", "yml"].map(|end| format!("{wrapper}{project}/project.{end}")));
        for name in names {
            let file = projects.join(&name);
            let yaml = match std::fs::read(&file) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.with_context(|| format!("cannot read {name}"))?,
            };
            let contacts: Option<Self> = parse_yaml(&yaml).map_err(|cause| anyhow!("{name}: {cause}"))?;
            return Ok(Some(Self { folder: file.with_file_name(""), ..contacts.unwrap_or_default() }));
        }
        Ok(None)
    }

    /// Whether it says `n/a`, or something that is no address and may mean the same.
    pub fn may_be_withheld(&self) -> bool {
        !is_blank(&self.primary_contact) && mailbox(&self.primary_contact).is_err()
    }

    /// Whether the project has asked that nobody be told.
    fn is_withheld(&self) -> bool {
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
            // A key under a name that is nearly right must not be overlooked.
            let is_of_a_key =
                |name: &&String| ["pgp", "gpg"].iter().any(|word| name.to_lowercase().contains(word));
            if let Some(name) = self.others.keys().find(is_of_a_key) {
                bail!("`{name:.80}` is not read; give the key as `pgp`");
            }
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
        let private = Contacts::private(&root.path().join("private"), "p").unwrap().unwrap();
        Contacts::in_catalog(root.path(), "p").unwrap().overridden_by(private)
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
    fn only_an_address_or_none_at_all_rules_out_n_a() {
        for (contact, expected) in
            [("n/a", true), ("NA", true), ("[n/a]", true), ("", false), ("a@example.org", false)]
        {
            assert_eq!(
                read(&format!("primary_contact: {contact}"), "").may_be_withheld(),
                expected,
                "{contact}"
            );
        }
    }

    #[test]
    fn private_addresses_replace_the_catalogs_and_do_not_drop_its_key() {
        let (listed, private) =
            ("primary_contact: n/a\nauto_ccs: [old@example.org]", "primary_contact: a@example.org");
        assert_eq!(addresses(&read(listed, private)), ["a@example.org"]);
        for name in ["pgp", "gpg", "PGP_KEY", "openpgp-fingerprint"] {
            assert!(read(&format!("{name}: missing.asc"), private).recipients(true).is_err(), "{name}");
        }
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
