"""The manifests of Maven and Gradle. A dependency is named `group:artifact`."""

import re
import tomllib
from xml.etree import ElementTree

from zeref.evidence.drift.manifests.manifest import Manifest, one_version, table, version_in

_JAVA_PROPERTIES = ("maven.compiler.source", "maven.compiler.release", "java.version")
_COORDINATES = r"""["']([\w.-]+:[\w.-]+)(?::([^"'\s:]+))?["']"""
_PLUGIN = r"""\b(?:id|kotlin)[ (]+["']([\w.-]+)["']\)?\s+version[ (]+["']([^"']+)["']"""
_JAVA = r"""(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\s*=\s*(?:.*JavaVersion\.VERSION_|["'])?)
    (?:1[._])?(\d+)"""


def pom(text: str, _name: str) -> Manifest:
    if "<!ENTITY" in text:
        raise ValueError("Entities can expand without bound, and Maven has no use for them.")
    try:
        project = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError("The file is not valid XML.") from error
    properties = {}
    for element in project.iterfind("{*}properties/*"):
        properties[element.tag.rpartition("}")[2]] = (element.text or "").strip()

    def field(element: ElementTree.Element, tag: str) -> str:
        value = element.findtext(f"{{*}}{tag}", "").strip()
        return re.sub(r"\$\{(.*?)\}", lambda match: properties.get(match[1], ""), value)

    dependencies: dict[str, str] = {}
    for tag in ("parent", "dependency", "plugin"):
        for element in project.iterfind(f".//{{*}}{tag}"):
            name = f"{field(element, 'groupId')}:{field(element, 'artifactId')}"
            dependencies[name] = field(element, "version") or dependencies.get(name, "")
    versions = {}
    for key in _JAVA_PROPERTIES:
        if properties.get(key, "")[:1].isdigit():
            versions["java"] = properties[key].removeprefix("1.")
    return Manifest(dependencies=dependencies, versions=versions)


def gradle(text: str, _name: str) -> Manifest:
    """A build script is a program, so only literal coordinates are read."""
    code = re.sub(r"(?m)^[ \t]*//.*", "", text)
    dependencies = dict(re.findall(_COORDINATES, code))
    for plugin, version in re.findall(_PLUGIN, code):
        dependencies[_plugin_name(plugin)] = version
    versions = one_version("java", re.findall(_JAVA, code, re.VERBOSE))
    return Manifest(dependencies=dependencies, versions=versions)


def catalog(text: str, _name: str) -> Manifest:
    document = tomllib.loads(text)
    versions = {name: version_in(value) for name, value in table(document, "versions").items()}
    dependencies: dict[str, str] = {}
    for library in table(document, "libraries").values():
        if isinstance(library, str):
            dependencies.update(re.findall(_COORDINATES, f'"{library}"'))
        elif isinstance(library, dict):
            name = library.get("module") or f"{library.get('group')}:{library.get('name')}"
            reference = str(table(library, "version").get("ref"))
            dependencies[str(name)] = version_in(library) or versions.get(reference, "")
    return Manifest(dependencies=dependencies, versions=versions)


def _plugin_name(plugin: str) -> str:
    """Spring Boot's plugin is known by the name of its artifacts, not by its id."""
    return "org.springframework.boot:spring-boot" if plugin == "org.springframework.boot" else plugin
