"""Gemfiles and gemspecs. They are programs, so only declarations with literal arguments are read."""

import re

from zeref.evidence.drift.manifests.manifest import Manifest, one_version

_GEM = r"""(?mx) ^[ \t]* (?: gem | \w+\.add_(?:runtime_|development_)?dependency ) [ (]+
    ["']([\w.-]+)["'] (?: \s*,\s* ["']([^"'\n]*)["'] )?"""
_RUBY = r"""(?m)^[ \t]*(?:ruby[ (]+|\w+\.required_ruby_version\s*=\s*)["']([^"'\n]+)["']"""


def gems(text: str, _name: str) -> Manifest:
    versions = one_version("ruby", re.findall(_RUBY, text))
    return Manifest(dependencies=dict(re.findall(_GEM, text)), versions=versions)
