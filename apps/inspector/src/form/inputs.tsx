import type { Json } from '@toolspan/tools-generics';
import { type AriaAttributes, useState } from 'react';
import { messageOf } from '../display/format.ts';
import type { Value } from './shape.ts';

export interface InputProps extends AriaAttributes {
  id?: string;
  className?: string;
  placeholder?: string | undefined;
  value: Value;
  onChange(value: Value): void;
}

/** A text area, since a one-line input would drop the line breaks of pasted text. */
export function TextInput({ value, onChange, ...rest }: InputProps) {
  const text = String(value ?? '');
  return (
    <textarea
      {...rest}
      rows={Math.min(text.split('\n').length, 12)}
      spellCheck={false}
      value={text}
      onChange={(event) => onChange(event.target.value || (rest['aria-required'] ? '' : undefined))}
    />
  );
}

export function NumberInput({ value, onChange, ...rest }: InputProps) {
  const [text, setText] = useState(String(value ?? ''));
  function edit(typed: string): void {
    setText(typed);
    if (!typed.trim()) onChange(undefined);
    else onChange(Number.isFinite(Number(typed)) ? Number(typed) : typed);
  }
  return <input {...rest} autoComplete="off" value={text} onChange={(event) => edit(event.target.value)} />;
}

export function EnumInput({
  options,
  value,
  onChange,
  placeholder,
  ...rest
}: InputProps & { options: Json[] }) {
  const texts = [...new Set(options.map((option) => JSON.stringify(option)))];
  const bare = options.every((option) => typeof option === 'string' && option);
  return (
    <select
      {...rest}
      className={value === undefined ? 'unset' : undefined}
      value={JSON.stringify(value) ?? ''}
      onChange={(event) => onChange(event.target.value ? JSON.parse(event.target.value) : undefined)}
    >
      <option value="">{placeholder ?? 'not set'}</option>
      {texts.map((text) => (
        <option key={text} value={text}>
          {bare ? JSON.parse(text) : text}
        </option>
      ))}
    </select>
  );
}

/** While its text is not JSON, it says why and keeps its form from being sent. */
export function JsonInput({ value, onChange, placeholder = 'JSON', ...rest }: InputProps) {
  const [text, setText] = useState(JSON.stringify(value, null, 2) ?? '');
  const [fault, setFault] = useState('');
  function edit(area: HTMLTextAreaElement): void {
    setText(area.value);
    area.setCustomValidity('');
    try {
      onChange(area.value.trim() ? JSON.parse(area.value) : undefined);
    } catch (error) {
      area.setCustomValidity(`This is not JSON: ${messageOf(error)}`);
    }
    setFault(area.validationMessage);
  }
  return (
    <>
      <textarea
        {...rest}
        placeholder={placeholder}
        aria-invalid={Boolean(fault)}
        rows={Math.min(text.split('\n').length, 24)}
        spellCheck={false}
        value={text}
        onChange={(event) => edit(event.target)}
      />
      {fault && <p className="fault">{fault}</p>}
    </>
  );
}
