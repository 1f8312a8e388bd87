"""Find a pinned file on this machine or download it, and prove that it is the right one."""

import hashlib
import os
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from arrayaudit import paths
from arrayaudit.datasets.catalogue import PinnedFile
from arrayaudit.errors import CorruptDataError, DataUnavailableError
from arrayaudit.paths import DOWNLOADS

CONNECT_SECONDS, READ_SECONDS = 3, 30

# A host that did not answer is not asked again for the next file.
_silent_hosts: set[str] = set()


def fetch(file: PinnedFile) -> Path:
    """The path of a verified copy: bundled, in ``ARRAYAUDIT_DATA``, or downloaded."""
    given = os.environ.get("ARRAYAUDIT_DATA")
    folders = [paths.DATA / "bundled", *([Path(given).expanduser()] if given else []), DOWNLOADS]
    for folder in folders:
        path = folder / file.name
        if path.is_file():
            if not _is_intact(path, file):
                place = "ARRAYAUDIT_DATA" if folder not in (folders[0], DOWNLOADS) else folder.name
                raise CorruptDataError(
                    f"{file.name} in the {place} folder fails its checksum: replace or delete it"
                )
            return path
    if os.environ.get("ARRAYAUDIT_OFFLINE"):
        raise DataUnavailableError(f"{file.name} is not on this machine")
    return _download(file)


def _is_intact(path: Path, file: PinnedFile) -> bool:
    if file.sha256:
        return paths.checksum(path) == file.sha256
    content = path.read_bytes()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == file.git_blob_sha1


def _download(file: PinnedFile) -> Path:
    import pooch  # with requests, slow to import, and most runs download nothing
    import requests

    downloader = pooch.HTTPDownloader(progressbar=True, timeout=(CONNECT_SECONDS, READ_SECONDS))
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    failures = []
    for url in file.urls:
        host = urlsplit(url).netloc
        failure = f"no answer from {host}"
        if host not in _silent_hosts:
            with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
                arrived = Path(scratch, file.name)
                try:
                    downloader(url, str(arrived), None)
                except (requests.ConnectionError, requests.Timeout):
                    _silent_hosts.add(host)
                except requests.HTTPError as error:
                    failure = f"{host} answered {str(error).partition(' for url')[0]}"
                except requests.RequestException:
                    failure = f"the transfer from {host} broke off"
                else:
                    if _is_intact(arrived, file):
                        return arrived.replace(DOWNLOADS / file.name)
                    failure = f"the copy at {host} fails its checksum"
        failures.append(failure)
    reasons = "; ".join(dict.fromkeys(failures))
    raise DataUnavailableError(f"{file.name} could not be downloaded ({reasons})")
