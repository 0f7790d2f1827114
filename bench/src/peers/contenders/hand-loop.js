/** The least that a loop can do: no validation, no approval, no records. `stream` yields a reply's chunks. */
export async function handLoop({ model, system, prompt, tools }, stream) {
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const messages = [
    { role: 'system', content: system },
    { role: 'user', content: prompt },
  ];
  const offered = tools.map(({ name, description, parameters }) => ({
    type: 'function',
    function: { name, description, parameters: parameters() },
  }));
  for (;;) {
    let text = '';
    const calls = [];
    for await (const { choices } of await stream({ model, messages, tools: offered, stream: true })) {
      text += choices[0]?.delta.content ?? '';
      for (const { index, id, function: piece } of choices[0]?.delta.tool_calls ?? []) {
        calls[index] ??= { id, type: 'function', function: { name: piece.name, arguments: '' } };
        calls[index].function.arguments += piece.arguments;
      }
    }
    if (!calls.length) return text;
    messages.push({ role: 'assistant', content: text || null, tool_calls: calls });
    for (const { id, function: call } of calls) {
      const content = await byName.get(call.name).execute(JSON.parse(call.arguments));
      messages.push({ role: 'tool', tool_call_id: id, content });
    }
  }
}
