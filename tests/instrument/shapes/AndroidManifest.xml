<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="test.shapes">
  <application android:name="shapes.Shapes$App" />
</manifest>
