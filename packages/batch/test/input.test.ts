import { ToolRegistry, wrapMCPTool } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { callJob } from '../src/index.ts';
import { project } from './project.ts';

const CLEAN = 'city,first_name\nKöln,"Ann, B"\nOslo,Bo\n';
const prompt = '{{ city }}/{{ first_name }}';

it.each([
  ['clean', CLEAN],
  ['with a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['in Windows-1252', Buffer.from(CLEAN, 'latin1')],
  ['with semicolons', 'sep=;\ncity;first_name\nKöln;Ann, B\nOslo;Bo'],
  ['with tabs and empty rows', '\ncity\tfirst_name\t\n\t\t\nKöln\tAnn, B\t\n\nOslo\tBo\t\n'],
  [
    'with a title and other spellings',
    'City,\n"Our, people\n,\n CITY , First Name\nKöln, "Ann, B"\nOslo,Bo\n',
  ],
  ['with punctuation in its names', CLEAN.replace('city,first_name', 'City #,First name(*):')],
  ['with names that differ only in punctuation', 'City?,City,first_name\nx,Köln,"Ann, B"\ny,Oslo,Bo'],
  ['with its header repeated', CLEAN.replace('Oslo', 'city,first_name\nOslo')],
  ['as JSONL', '\ufeff{"City":"Köln","firstName":"Ann, B"}\r\n\r\n{"city":"Oslo","first_name":"Bo","x":1}'],
])('reads a file %s', async (_, content) => {
  const { run, results } = project(content, 'rows.txt');
  await run({ prompt });
  expect(results().map(({ row, text }) => [row, text])).toEqual([
    [1, 'Köln/Ann, B'],
    [2, 'Oslo/Bo'],
  ]);
});

it('does not take a column in another unit for the one that is named', async () => {
  await expect(project('Cut %\n5\n').run({ prompt: '{{ cut }}' })).rejects.toThrow('no column "cut"');
});

it('reads any quoted cell back as it was, also across its buffers', async () => {
  const cell = fc.string({ unit: fc.constantFrom('"', ',', ';', '\n', ' ', 'é', '😀', '{{') });
  const cells = fc.sample(cell, { seed: 1, numRuns: 400 }).map((text) => `<${text.repeat(20)}>`);
  const lines = cells.map((text) => `1,"${text.replaceAll('"', '""')}"\n`);
  const { run, asked } = project(`n,city\n${lines.join('')}`.replaceAll('\n', '\r\n'));
  await run();
  expect(asked).toEqual(cells);
});

it.each([
  [
    'in.csv',
    'n,city\n1,a\n2,"open\n3,"b"\n4,c,d\n5\n6,e\n',
    { 3: 'quote', 5: 'has 3 cells', 6: 'none for "city"' },
  ],
  [
    'in.jsonl',
    '{"city":"a"}\n{"city":\n{"city":"b"}\n[1]\n{"x":1}\n{"city":12345678901234567891}\n{"city":"e"}',
    { 2: 'not JSON', 4: 'not a JSON object', 5: 'no "city"', 6: 'too long' },
  ],
])('reports the bad rows of %s by line, and runs the rest', async (name, content, faults) => {
  const { run, asked, results } = project(content, name);
  await run();
  expect(asked).toEqual(['a', 'b', 'e']);
  expect(results().flatMap(({ error }) => error?.message ?? [])).toEqual(
    Object.entries(faults).map(([line, cause]) => expect.stringMatching(`line ${line}: .*${cause}`)),
  );
});

it.each([
  ['Report\nctiy;zip\nOslo;1\nRome;2\n', 'no column "city". The columns are "ctiy", "zip"'],
  ['{"town":"Oslo"}\n', 'no column "city"'],
  ['City,CITY\na,b\n', 'both named "city"'],
  ['[\n{"city":"a"}]', 'a JSON list'],
  ['PK\x03\x04', 'Save the sheet as CSV'],
  ['', 'no rows'],
])('refuses %j before any request', async (content, message) => {
  const { run, asked } = project(content, 'rows.txt');
  await expect(run()).rejects.toThrow(message);
  expect(asked).toEqual([]);
});

it('keeps the last letter of a file in Windows-1252', async () => {
  const { run, asked } = project(Buffer.from('city\nCafé', 'latin1'));
  await run();
  expect(asked).toEqual(['Café']);
});

it('still reads UTF-8 that was cut inside its last letter', async () => {
  const { run, asked } = project(Buffer.from('city\nKöln\nCafé').subarray(0, -1));
  await run();
  expect(asked).toEqual(['Köln', 'Caf\ufffd']);
});

it('loses only the stray byte in the middle of UTF-8', async () => {
  const parts = [Buffer.from('city\nKöln\nOs'), Buffer.of(0xff), Buffer.from('lo\nMálaga\n')];
  const { run, asked } = project(Buffer.concat(parts));
  await run();
  expect(asked).toEqual(['Köln', 'Os\ufffdlo', 'Málaga']);
});

it('reads Windows-1252 in which a pair of letters happens to be UTF-8', async () => {
  const { run, asked } = project(Buffer.from('city\nKöln\n»Gruß«\n', 'latin1'));
  await run();
  expect(asked).toEqual(['Köln', '»Gruß«']);
});

it('takes a header whose first column has no name, as pandas writes it', async () => {
  const { run } = project(',town,zip\n0,Oslo,1\n1,Rome,2\n');
  await expect(run()).rejects.toThrow('The columns are "town", "zip"');
});

it('makes a bad row of JSON that is too deep or too large to keep', async () => {
  const cities = ['['.repeat(20_000) + ']'.repeat(20_000), '1e999', '6e23', '"a"'];
  const { run, results } = project(cities.map((city) => `{"city":${city}}\n`).join(''), 'in.jsonl');
  await run();
  expect(results().map(({ text, error }) => error?.message ?? text)).toEqual([
    expect.stringContaining('nested too deeply'),
    expect.stringContaining('too long to be kept'),
    '6e+23',
    'a',
  ]);
});

it('prints a truth value as JSON does, and null as an empty cell', async () => {
  const { run, asked } = project('{"open":true,"note":null}\n', 'in.jsonl');
  await run({ prompt: '{{ open }} [{{ note }}] {{ note is none }}' });
  expect(asked).toEqual(['true [] true']);
});

it('passes over a row that is too long or too wide', async () => {
  const { run, results } = project(`city,n\na,1\n${'x'.repeat(17_000_000)}\n${'y,'.repeat(20_000)}\nb,2`);
  await run();
  expect(results().map(({ text, error }) => error?.message ?? text)).toEqual([
    'a',
    expect.stringContaining('line 3: it is longer than the limit'),
    expect.stringContaining('line 4: it has more than the limit'),
    'b',
  ]);
});

it('does not read to the end again for each line that leaves a quote open', async () => {
  const { run } = project(`city,n\n${'a","b\n'.repeat(15_000)}c,1\n`);
  expect(await run({ rows: [15_001] })).toMatchObject({ total: 15_001, done: 1 });
});

it('runs each good row, whatever stands around it', async () => {
  const noise = fc.string({
    unit: fc.constantFrom(',', ';', '\t', ' ', '\r', '\n', '\0', '\ufeff', 'x', 'é'),
  });
  const property = fc.asyncProperty(fc.array(fc.tuple(noise, fc.boolean())), async (gaps) => {
    const lines = gaps.map(([gap, isOpen], at) => `${gap}\n${isOpen ? '1,"open\n' : ''}${at},"city ${at}"\n`);
    const { run, asked } = project(`n,city\n${lines.join('')}`);
    await run();
    expect(asked.filter((city) => city.startsWith('city'))).toEqual(gaps.map((_, at) => `city ${at}`));
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

it('reaches a column with any name through row', async () => {
  const { run, asked } = project('Size (m²)\n12\n');
  await run({ prompt: '{{ row["Size (m²)"] }}' });
  expect(asked).toEqual(['12']);
});

it("turns cells into a tool's arguments", async () => {
  const properties = { zip: { type: 'string' }, n: { type: 'integer' }, on: { type: 'boolean' } };
  const tool = wrapMCPTool({
    name: 't',
    inputSchema: { type: 'object', properties, required: ['zip'], additionalProperties: false },
    handler: (input) => input,
  });
  const { run, results } = project('Zip,n,on,note\n007,3,TRUE,x\n1,,,y\n');
  await run({ job: callJob('t', { registry: new ToolRegistry([tool]) }) });
  expect(results().map(({ output }) => output)).toEqual([{ zip: '007', n: 3, on: true }, { zip: '1' }]);
});

it('reads a decimal comma, and does not guess at a thousands mark', async () => {
  const inputSchema = { type: 'object', properties: { n: { type: 'number' } } };
  const registry = new ToolRegistry([wrapMCPTool({ name: 't', inputSchema, handler: ({ n }) => n })]);
  const { run, results } = project('n;note\n12,5;\n0,125;\n1.200;\n');
  await run({ job: callJob('t', { registry }) });
  expect(results().map(({ output, error }) => output ?? error.message)).toEqual([
    12.5,
    0.125,
    expect.stringContaining('line 4: "n" is 1.200'),
  ]);
});
