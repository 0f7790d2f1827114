import type { LlamaModel, Token } from 'node-llama-cpp';
import type { Prompt } from '../prompt/prompt.ts';

/** A prompt's tokens. Only its markup can give special tokens: what users and tools wrote stays text. */
export function tokenize(model: LlamaModel, prompt: Prompt): Token[] {
  const runs: Token[][] = [];
  // Text is tokenized in runs as long as can be, as it was in training.
  let text = '';
  const flush = () => {
    if (text) runs.push(plainTokens(model, text));
    text = '';
  };
  for (const piece of prompt) {
    if (typeof piece === 'string') {
      text += piece;
      continue;
    }
    let rest = piece.markup;
    for (const token of model.tokenize(rest, true).filter((each) => isMarker(model, each))) {
      const marker = model.detokenize([token], true);
      const place = rest.indexOf(marker);
      text += rest.slice(0, Math.max(place, 0));
      flush();
      runs.push([token]);
      if (place >= 0) rest = rest.slice(place + marker.length);
    }
    text += rest;
  }
  flush();
  return runs.flat();
}

/** llama.cpp reads markers that are not control tokens, such as Qwen's `<tool_response>`, even in plain text. */
function plainTokens(model: LlamaModel, text: string): Token[] {
  return model.tokenize(text, false).flatMap((token) => {
    if (!isMarker(model, token)) return token;
    const marker = model.detokenize([token], true);
    return [marker.slice(0, 1), marker.slice(1)].flatMap((part) =>
      model.tokenize(part, false, 'trimLeadingSpace'),
    );
  });
}

function isMarker(model: LlamaModel, token: Token): boolean {
  const { control, userDefined } = model.getTokenAttributes(token);
  return control || (userDefined && /^[<[]./.test(model.detokenize([token], true)));
}
