"""Which proxy a request goes through."""

import ipaddress
import urllib.request
from urllib.parse import urlsplit


def proxy_for(url: str) -> str | None:
    """The user's proxy, unless the URL is on this machine: the evidence would then leave the machine and
    never arrive.
    """
    parts = urlsplit(url)
    if _is_local(parts.hostname or "") or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxies = urllib.request.getproxies()
    if not (proxy := proxies.get(parts.scheme) or proxies.get("all")):
        return None
    # Desktops write socks:// for what the library calls socks5://.
    return proxy.replace("socks://", "socks5://", 1) if "://" in proxy else f"http://{proxy}"


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
