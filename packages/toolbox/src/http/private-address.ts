import type { BlockList } from 'node:net';

/** The ranges of IANA's special-purpose registry that the public internet does not route. */
const NOT_PUBLIC = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.0.2.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24'],
  ...['203.0.113.0/24', '224.0.0.0/3', '2001::/23', '2001:db8::/32', '3fff::/20'],
];

/** Global unicast, and the IPv6 ranges that stand for IPv4 addresses and are judged as those. */
const ROUTED_V6 = ['2000::/3', '::ffff:0:0/96', '64:ff9b::/96'];

let lists: { notPublic: BlockList; routedV6: BlockList } | undefined;

/** True if the text of a host shows that it is not on the public internet. It looks nothing up. */
export function isPrivateHost(host: string): boolean {
  const name = host.replace(/^\[|\]$|\.$|%.*$/g, '').toLowerCase();
  const family = process.getBuiltinModule('node:net').isIP(name);
  if (!family) return name === 'localhost' || name.endsWith('.localhost');
  lists ??= { notPublic: listOf(NOT_PUBLIC.flatMap(withV6Forms)), routedV6: listOf(ROUTED_V6) };
  if (family === 4) return lists.notPublic.check(name);
  return lists.notPublic.check(name, 'ipv6') || !lists.routedV6.check(name, 'ipv6');
}

/** An IPv4 range can also be reached through NAT64 and 6to4. The list itself knows the mapped form. */
function withV6Forms(range: string): string[] {
  if (range.includes(':')) return [range];
  const [address = '', bits] = range.split('/');
  const hex = Buffer.from(address.split('.').map(Number)).toString('hex');
  const groups = `${hex.slice(0, 4)}:${hex.slice(4)}`;
  return [range, `64:ff9b::${groups}/${96 + Number(bits)}`, `2002:${groups}::/${16 + Number(bits)}`];
}

function listOf(ranges: string[]): BlockList {
  const list = new (process.getBuiltinModule('node:net').BlockList)();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    list.addSubnet(address, Number(bits), address.includes(':') ? 'ipv6' : 'ipv4');
  }
  return list;
}
