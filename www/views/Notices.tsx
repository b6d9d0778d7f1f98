import { dismiss, notices } from "../state/notices";
import { Message } from "./common/Message";

export function Notices() {
  return (
    <aside class="notices" aria-label="Messages" aria-live="polite">
      {notices.value.map(({ topic, message, action }) => (
        <div key={topic} class="notice">
          <p>
            <Message text={message} />
          </p>
          {action && (
            <button
              type="button"
              class="small"
              onClick={() => {
                dismiss(topic);
                action.run();
              }}
            >
              {action.label}
            </button>
          )}
          <button type="button" class="small" onClick={() => dismiss(topic)}>
            Dismiss
          </button>
        </div>
      ))}
    </aside>
  );
}
