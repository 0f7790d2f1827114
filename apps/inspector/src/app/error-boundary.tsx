import { Component, type ReactNode } from 'react';
import { Empty } from '../display/empty.tsx';
import { messageOf } from '../display/format.ts';

/** Keeps one odd schema or damaged file from blanking the whole page. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: messageOf(error) };
  }

  override render() {
    const { message } = this.state;
    return message === undefined ? (
      this.props.children
    ) : (
      <Empty title="This cannot be shown">{message}</Empty>
    );
  }
}
