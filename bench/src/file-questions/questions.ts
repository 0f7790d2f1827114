export const FILES: Record<string, string> = {
  'README.md':
    '# Larkspur\n\nLarkspur keeps the watering schedule of a greenhouse.\nIt is released under the Apache licence.\n',
  'settings.json': '{\n  "timeoutSeconds": 45,\n  "region": "eu-north",\n  "debug": false\n}\n',
  'todo.txt': 'Order compost\nRepair the east window\nLabel the seed trays\n',
  'data/plants.csv': 'plant,bed,litres\nbasil,A,2\ntomato,B,7\nfennel,C,3\n',
  'src/pump.py': 'MAX_PRESSURE = 310\n\n\ndef start_pump():\n    return "running"\n',
  'src/sensors.js': 'export function readHumidity() {\n  return 0.62;\n}\n',
  'logs/night.log': '01:00 INFO valves closed\n02:10 ERROR heater lost power\n03:00 INFO fans on\n',
};

export interface Question {
  text: string;
  /** A right answer matches all of these. */
  expected: RegExp[];
  /** And none of these, so that repeating a whole file is no answer. */
  wrong?: RegExp[];
}

/** The questions and their answers are model-labelled. */
export const QUESTIONS: Question[] = [
  { text: 'What is the timeout in settings.json?', expected: [/\b45\b/] },
  { text: 'Which licence does README.md name?', expected: [/apache/i] },
  { text: 'What is the second item in todo.txt?', expected: [/east window/i], wrong: [/compost|seed/i] },
  { text: 'List the files in the src folder.', expected: [/pump\.py/, /sensors\.js/] },
  { text: 'Which file contains the text readHumidity?', expected: [/sensors\.js/], wrong: [/pump\.py/] },
  { text: 'Find the CSV files in this project.', expected: [/plants\.csv/], wrong: [/todo\.txt/] },
  {
    text: 'Which plant in data/plants.csv needs the most litres?',
    expected: [/tomato/i],
    wrong: [/basil|fennel/i],
  },
  { text: 'What error is reported in logs/night.log?', expected: [/heater/i], wrong: [/valves|fans/i] },
  { text: 'What is the value of MAX_PRESSURE?', expected: [/\b310\b/] },
  { text: 'How many lines does todo.txt have?', expected: [/\b(3|three)\b/i] },
];
