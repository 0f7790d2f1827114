export interface Scoped {
  scope: 'folder' | 'all';
  onScope(scope: 'folder' | 'all'): void;
}

export function ScopeBox({ scope, onScope }: Scoped) {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={scope === 'folder'}
        onChange={(event) => onScope(event.target.checked ? 'folder' : 'all')}
      />
      This folder only
    </label>
  );
}
