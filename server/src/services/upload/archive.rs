//! Reads an archive's files in bounded time and memory.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Mutex;

use anyhow::Context;
use proofhouse_core::clean_path;
use proofhouse_core::upload::{Intake, MAX_FILE, MAX_FILES, MAX_UNPACKED, Refusal};
use tar::EntryType;

/// Folders and litter count here too.
const MAX_ENTRIES: usize = 4 * MAX_FILES;
/// Both libraries read names and indexes into memory whole, so they get this much and no more.
const MAX_METADATA: u64 = 16 << 20;

pub fn unpack(mut archive: File, add: impl FnMut(&str, &mut dyn Read) -> Intake<()>) -> Intake<()> {
    let mut start = Vec::new();
    archive
        .rewind()
        .and_then(|()| (&archive).take(512).read_to_end(&mut start))
        .and_then(|_| archive.rewind())
        .context("cannot read the upload")?;
    let archive = BufReader::new(archive);
    match infer::get(&start).map(|format| format.extension()) {
        _ if infer::archive::is_zip(&start) => alone(|| unpack_zip(archive, add)),
        Some("gz") => unpack_tar(flate2::bufread::MultiGzDecoder::new(archive), add),
        Some("zst") => alone(|| unpack_tar(zstd::Decoder::with_buffer(archive).map_err(broken)?, add)),
        _ if infer::archive::is_tar(&start) => unpack_tar(archive, add),
        _ => Err(Refusal::new(
            "the archive is not a tar, tar.gz, tar.zst or zip file; send a single file as `file`",
        )
        .into()),
    }
}

/// A zip's index can take tens of megabytes, and the window that a zstd archive chooses up to 128 MiB.
fn alone<T>(unpack: impl FnOnce() -> T) -> T {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    unpack()
}

fn unpack_tar(bytes: impl Read, mut add: impl FnMut(&str, &mut dyn Read) -> Intake<()>) -> Intake<()> {
    let allowance = Cell::new(MAX_METADATA);
    let mut archive = tar::Archive::new(Rationed { inner: bytes, allowance: &allowance });
    for (count, entry) in archive.entries().map_err(broken)?.enumerate() {
        let mut entry = entry.map_err(broken)?;
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if entry.size() > MAX_FILE.as_u64() && clean_path(&path)?.is_some() {
            return Err(Refusal::too_large(format!("{path:.200} is larger than {MAX_FILE}")).into());
        }
        check_totals(count, entry.raw_file_position().saturating_add(entry.size()))?;
        allowance.set(MAX_METADATA + entry.size());
        match entry.header().entry_type() {
            EntryType::Regular => add(&path, &mut entry)?,
            EntryType::Directory | EntryType::XGlobalHeader => {}
            _ => refuse_special(&path)?,
        }
    }
    // The checksum of a compressed archive comes after its last entry.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(broken)?;
    Ok(())
}

fn unpack_zip(bytes: impl Read + Seek, mut add: impl FnMut(&str, &mut dyn Read) -> Intake<()>) -> Intake<()> {
    let allowance = Cell::new(MAX_METADATA);
    let archive = zip::ZipArchive::new(Rationed { inner: bytes, allowance: &allowance });
    let mut archive = archive.map_err(|cause| broken(cause.into()))?;
    if archive.has_duplicate_names() {
        return Err(
            Refusal::new("the archive has a duplicate path: two of its files have the same name").into()
        );
    }
    let declared = archive.decompressed_size().unwrap_or(0);
    check_totals(archive.len(), u64::try_from(declared).unwrap_or(u64::MAX))?;
    // Entries may overlap, so this bounds the reading of them all and not of each.
    allowance.set(MAX_UNPACKED.as_u64() + MAX_METADATA);
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|cause| broken(cause.into()))?;
        let path = entry.name().map_err(|cause| broken(cause.into()))?.into_owned();
        if entry.is_symlink() {
            refuse_special(&path)?;
        } else if !entry.is_dir() {
            add(&path, &mut entry)?;
        }
    }
    Ok(())
}

fn check_totals(entries: usize, unpacked: u64) -> Intake<()> {
    if entries > MAX_ENTRIES {
        return Err(Refusal::too_large(format!("there are more than {MAX_FILES} files")).into());
    }
    if unpacked > MAX_UNPACKED.as_u64() {
        return Err(Refusal::too_large(format!("the archive unpacks to more than {MAX_UNPACKED}")).into());
    }
    Ok(())
}

fn refuse_special(path: &str) -> Intake<()> {
    match clean_path(path)? {
        Some(path) => Err(Refusal::special_file(&path).into()),
        None => Ok(()),
    }
}

fn broken(cause: io::Error) -> Refusal {
    unreadable("the archive", cause)
}

pub fn unreadable(what: &str, cause: io::Error) -> Refusal {
    match cause.kind() {
        io::ErrorKind::FileTooLarge => {
            Refusal::too_large("the archive's names, index or padding are too large")
        }
        _ => Refusal::new(format!("{what} is broken or cannot be read: {:.300}", cause.to_string())),
    }
}

/// A reader that fails once its allowance is spent.
struct Rationed<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.allowance.set(self.allowance.get().checked_sub(read as u64).ok_or(io::ErrorKind::FileTooLarge)?);
        Ok(read)
    }
}

impl<R: Seek> Seek for Rationed<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
