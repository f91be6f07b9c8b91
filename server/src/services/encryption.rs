//! OpenPGP. The library checks signatures, and leaves expiry, revocation and a key's purpose to us.

use anyhow::{Context, Result, bail, ensure};
use pgp::composed::{ArmorOptions, Deserializable, MessageBuilder, SignedPublicKey, SignedPublicSubKey};
use pgp::crypto::sym::SymmetricKeyAlgorithm;
use pgp::packet::{PublicKey, PublicSubkey, Signature, SignatureType};
use pgp::types::{KeyDetails, Tag, Timestamp};
use proofhouse_core::decode_text;
use rand_core::OsRng;

pub const ARMOUR: &str = "-----BEGIN PGP";

/// The part of a certificate that may be encrypted to now.
pub enum Key {
    Primary(PublicKey),
    Subkey(PublicSubkey),
}

impl Key {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode_text(bytes);
        let bytes = match text.matches(ARMOUR).count() {
            0 => bytes,
            1 => text.as_bytes(),
            // The library would read only the first, and so miss a newer key or a revocation.
            blocks => bail!("there are {blocks} armoured blocks; export one key"),
        };
        let read = SignedPublicKey::from_reader_many(bytes)
            .and_then(|(keys, _)| keys.collect::<Result<Vec<_>, _>>());
        let keys = read.ok().filter(|keys| !keys.is_empty()).context("it is not an OpenPGP public key")?;
        ensure!(keys.len() == 1, "there are {} keys; give one", keys.len());
        let SignedPublicKey { primary_key: primary, details, public_subkeys } = &keys[0];

        // Another key may have been given the right to revoke it, so any revocation is believed.
        ensure!(details.revocation_signatures.is_empty(), "it is revoked");
        let on_users = details.users.iter().flat_map(|user| {
            let is_its_own = |signature: &&Signature| {
                signature.verify_certification(primary, Tag::UserId, &user.id).is_ok()
            };
            user.signatures.iter().filter(is_its_own)
        });
        let on_users =
            newest(on_users.filter(|signature| signature.typ() != Some(SignatureType::CertRevocation)));
        let direct = newest(
            details.direct_signatures.iter().filter(|signature| signature.verify_key(primary).is_ok()),
        );
        let own = Vec::from_iter(on_users.into_iter().chain(direct));
        ensure!(!own.is_empty(), "it has no valid signature of its own");
        ensure!(own.iter().all(|signature| is_current(primary, signature)), "it has expired");

        let mut subkeys = Vec::from_iter(public_subkeys.iter().filter(|subkey| takes_mail(primary, subkey)));
        subkeys.sort_by_key(|subkey| subkey.key.created_at().as_secs());
        let by_itself = own
            .iter()
            .any(|signature| may_encrypt(primary, signature))
            .then(|| Self::Primary(primary.clone()));
        let mut candidates =
            subkeys.iter().rev().map(|subkey| Self::Subkey(subkey.key.clone())).chain(by_itself);
        // The library reads some algorithms, such as ElGamal, that it cannot encrypt with.
        let usable = candidates.find(|key| key.encrypt(Vec::new()).is_ok());
        usable.context("it has no key for encryption, or only ones that are expired, revoked or of an unsupported algorithm")
    }

    /// An armoured message, in the form that every OpenPGP program reads.
    pub fn encrypt(&self, plain: Vec<u8>) -> Result<String> {
        let mut message =
            MessageBuilder::from_bytes("", plain).seipd_v1(OsRng, SymmetricKeyAlgorithm::AES256);
        match self {
            Self::Primary(key) => message.encrypt_to_key(OsRng, key)?,
            Self::Subkey(key) => message.encrypt_to_key(OsRng, key)?,
        };
        Ok(message.to_armored_string(OsRng, ArmorOptions::default())?)
    }
}

fn newest<'a>(signatures: impl Iterator<Item = &'a Signature>) -> Option<&'a Signature> {
    signatures.max_by_key(|signature| signature.created().map(Timestamp::as_secs))
}

fn takes_mail(primary: &PublicKey, SignedPublicSubKey { key, signatures }: &SignedPublicSubKey) -> bool {
    let is_revoked =
        signatures.iter().any(|signature| signature.typ() == Some(SignatureType::SubkeyRevocation));
    let binding =
        newest(signatures.iter().filter(|signature| signature.verify_subkey_binding(primary, key).is_ok()));
    !is_revoked && binding.is_some_and(|binding| is_current(key, binding) && may_encrypt(key, binding))
}

fn may_encrypt(key: &impl KeyDetails, signature: &Signature) -> bool {
    let flags = signature.key_flags();
    key.algorithm().can_encrypt() && (flags.encrypt_comms() || flags.encrypt_storage())
}

fn is_current(key: &impl KeyDetails, signature: &Signature) -> bool {
    let lifetimes = [
        (Some(key.created_at()), signature.key_expiration_time()),
        (signature.created(), signature.signature_expiration_time()),
    ];
    let mut ends = lifetimes
        .into_iter()
        .filter_map(|(start, length)| Some(u64::from(start?.as_secs()) + u64::from(length?.as_secs()?)));
    ends.all(|end| end > Timestamp::now().as_secs().into())
}
