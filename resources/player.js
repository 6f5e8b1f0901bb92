"use strict";
// Swaps frames that Tideline has drawn beforehand. It knows no rule of the replay.
{
    const form = document.querySelector("#player form");
    const stage = document.getElementById("frame");
    const { play, back, forward, position: step } = form.elements;
    const texts = document.querySelectorAll("#player ol");
    const tracks = [];
    const addFrame = (track, content) => (tracks[track] = tracks[track] || []).push(content);
    for (const template of document.querySelectorAll("#player template")) {
        addFrame(template.dataset.track, template.content);
    }
    // The frame that shows without a script is the last of its track.
    const last = document.createDocumentFragment();
    last.append(...stage.childNodes);
    addFrame(stage.dataset.track, last);

    const millisecondsPerStep = 1800;
    let timer = 0;
    const atEnd = () => step.value === step.max;
    const show = () => {
        const track = form.querySelector("[name=policy]:checked").value;
        stage.replaceChildren(tracks[track][step.value].cloneNode(true));
        texts.forEach((list, index) => { list.hidden = index !== Number(track); });
        back.disabled = step.value === "0";
        forward.disabled = atEnd();
    };
    const pause = () => {
        clearInterval(timer);
        timer = 0;
        play.textContent = "Play";
    };
    const move = (steps) => {
        step.value = Number(step.value) + steps;
        show();
    };

    play.addEventListener("click", () => {
        if (timer) {
            pause();
            return;
        }
        move(atEnd() ? -step.max : 1);
        play.textContent = "Pause";
        timer = setInterval(() => {
            move(1);
            if (atEnd()) {
                pause();
            }
        }, millisecondsPerStep);
    });
    for (const [button, steps] of [[back, -1], [forward, 1]]) {
        button.addEventListener("click", () => {
            pause();
            move(steps);
        });
    }
    step.addEventListener("input", pause);
    form.addEventListener("input", show);
    // The player goes to the stop that the address names. It waits before the event that a question is about.
    const followAddress = () => {
        const stop = document.querySelector(".steps > :target");
        const rows = stop ? Number(stop.dataset.rows) - (stop.querySelector(".predict") ? 1 : 0) : 0;
        const reached = [...texts[0].children].filter((item) => Number(item.dataset.rows) < rows);
        pause();
        step.value = reached.length;
        show();
    };
    window.addEventListener("hashchange", followAddress);
    // The first frame is empty, so paper gets the last.
    window.addEventListener("beforeprint", () => move(step.value === "0" ? Number(step.max) : 0));
    form.hidden = false;
    followAddress();
}
